package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// Find takes a name for an exact key, or else for a directory, or else for a pattern.
func (s *objects) Find(ctx context.Context, name string) ([]Snapshot, error) {
	bucket, key, err := s.resolve(name)
	if err != nil {
		return nil, err
	}
	absent := errors.New("no object matches")
	if key != "" && !strings.HasSuffix(key, "/") {
		exact, err := s.head(ctx, bucket, key)
		switch {
		case err == nil:
			return []Snapshot{exact}, nil
		case errors.Is(err, fs.ErrPermission):
			absent = err
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
	}
	dir := strings.TrimPrefix(Join(key, ""), "/")
	prefix := dir
	if wild := strings.IndexAny(key, `*?[\`); wild >= 0 {
		prefix = key[:wild]
	}
	all, err := s.list(ctx, bucket, prefix)
	if err != nil {
		return nil, err
	}

	var inDir, matching []Snapshot
	for _, object := range all {
		objectKey := object.Location[len(scheme+bucket+"/"):]
		below, isBelow := strings.CutPrefix(objectKey, dir)
		matches, _ := path.Match(key, objectKey) // a name that is no pattern matches nothing
		switch {
		case strings.HasSuffix(objectKey, "/"): // it only marks a directory
		case objectKey == key: // it exists but may not be read, and no other may stand in for it
			return nil, absent
		case isBelow && !strings.Contains("/"+below, "/."):
			inDir = append(inDir, object)
		case matches:
			matching = append(matching, object)
		}
	}
	slices.SortFunc(inDir, func(a, b Snapshot) int { // as a walk would find them
		return slices.Compare(strings.Split(a.Name, "/"), strings.Split(b.Name, "/"))
	})
	slices.SortFunc(matching, func(a, b Snapshot) int { return cmp.Compare(a.Name, b.Name) })
	switch {
	case len(inDir) > 0:
		return inDir, nil
	case len(matching) > 0:
		return matching, nil
	}
	return nil, absent
}

func objectInput(bucket, key string, size *int64, etag *string) Snapshot {
	location := scheme + bucket + "/" + key
	return Snapshot{Name: location, Location: location, Size: aws.ToInt64(size), Version: aws.ToString(etag)}
}

func (s *objects) head(ctx context.Context, bucket, key string) (in Snapshot, err error) {
	err = s.call(ctx, bucket, func(client *s3.Client) error {
		head, err := client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &bucket, Key: &key})
		switch {
		case err != nil:
			return err
		case head.ContentLength == nil:
			return errors.New("the server did not tell the object's size")
		}
		in = objectInput(bucket, key, head.ContentLength, head.ETag)
		return nil
	})
	return in, err
}

// list asks for keys in URL encoding, since XML cannot carry all that a key may hold.
func (s *objects) list(ctx context.Context, bucket, prefix string) (all []Snapshot, err error) {
	request := &s3.ListObjectsV2Input{Bucket: &bucket, Prefix: &prefix, EncodingType: types.EncodingTypeUrl}
	for {
		var page *s3.ListObjectsV2Output
		err := s.call(ctx, bucket, func(client *s3.Client) (err error) {
			page, err = client.ListObjectsV2(ctx, request)
			if err == nil && (page.IsTruncated == nil || *page.IsTruncated && page.NextContinuationToken == nil) {
				err = fmt.Errorf("%w: a listing is incomplete", errTransfer) // the SDK takes an empty body for the last page
			}
			return err
		})
		if err != nil {
			return nil, err
		}
		for _, object := range page.Contents {
			key := aws.ToString(object.Key)
			if page.EncodingType == types.EncodingTypeUrl { // not every server does as it is asked
				if key, err = url.QueryUnescape(key); err != nil {
					return nil, err
				}
			}
			all = append(all, objectInput(bucket, key, object.Size, object.ETag))
		}
		if !*page.IsTruncated {
			return all, nil
		}
		request.ContinuationToken = page.NextContinuationToken
	}
}
