package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/rowfold/rowfold/cmd/internal/remote"
	"github.com/rowfold/rowfold/internal/source"
)

// Find takes a name for an exact key, or else for a directory, or else for a pattern.
// An empty key gives way to the directory of its name, since some tools mark a directory so.
func (s *objects) Find(ctx context.Context, name string) ([]remote.Snapshot, error) {
	bucket, key, err := s.resolve(name)
	if err != nil {
		return nil, err
	}
	var empty []remote.Snapshot
	var denied error
	if key != "" && !strings.HasSuffix(key, "/") {
		exact, err := s.head(ctx, bucket, key)
		switch {
		case err == nil && exact.Size > 0:
			return []remote.Snapshot{exact}, nil
		case err == nil:
			empty = []remote.Snapshot{exact}
		case errors.Is(err, fs.ErrPermission):
			denied = err
		case !errors.Is(err, fs.ErrNotExist):
			return nil, err
		}
	}
	selected, exists, hasText := selection{key: key}, empty != nil, false
	err = s.list(ctx, bucket, selected.prefix(), func(listed string, object remote.Snapshot) {
		if listed == key && !strings.HasSuffix(key, "/") {
			exists, hasText = true, object.Size > 0
		}
		selected.offer(listed, object)
	})
	switch {
	case errors.Is(err, fs.ErrPermission) && empty != nil: // reading one key needs no right to list
		return empty, nil
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("there is no bucket %s", bucket)
	case err != nil:
		return nil, err
	case exists && (hasText || selected.inDir == nil): // no other may stand in for it, even if it cannot be read
		return empty, denied
	}
	if found := selected.objects(); found != nil {
		return found, nil
	}
	return nil, denied
}

func snapshotOf(bucket, key string, size *int64, etag *string, modified *time.Time) remote.Snapshot {
	location := source.ObjectScheme + bucket + "/" + key
	return remote.Snapshot{Name: location, Location: location, Size: aws.ToInt64(size), Version: versionOf(etag), Modified: aws.ToTime(modified)}
}

func (s *objects) head(ctx context.Context, bucket, key string) (in remote.Snapshot, err error) {
	err = s.call(ctx, bucket, func(client *s3.Client) error {
		head, err := client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: &bucket, Key: &key})
		switch {
		case err != nil:
			return err
		case head.ContentLength == nil:
			return errors.New("the server did not tell the object's size")
		}
		in = snapshotOf(bucket, key, head.ContentLength, head.ETag, head.LastModified)
		return nil
	})
	return in, err
}

// list asks for keys in URL encoding, since XML cannot carry all that a key may hold.
func (s *objects) list(ctx context.Context, bucket, prefix string, visit func(key string, object remote.Snapshot)) error {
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
			return err
		}
		for _, object := range page.Contents {
			key := aws.ToString(object.Key)
			if page.EncodingType == types.EncodingTypeUrl { // not every server does as it is asked
				if key, err = url.QueryUnescape(key); err != nil {
					return err
				}
			}
			visit(key, snapshotOf(bucket, key, object.Size, object.ETag, object.LastModified))
		}
		if !*page.IsTruncated {
			return nil
		}
		request.ContinuationToken = page.NextContinuationToken
	}
}
