package store

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/rowfold/rowfold/reader"
)

// ErrUnavailable matches a failure of S3 that another try may not meet.
var ErrUnavailable = errors.New("S3 is unavailable")

type objects struct {
	prefixes []string // each ends in a slash

	connect sync.Once // a run on files needs no AWS settings
	client  *s3.Client
	err     error
}

func (s *objects) add(root string) error {
	if bucket, _, _ := strings.Cut(root[len(scheme):], "/"); bucket == "" {
		return fmt.Errorf("%s names no bucket", root)
	}
	s.prefixes = append(s.prefixes, Join(root, ""))
	return nil
}

// resolve admits a location, and connects.
func (s *objects) resolve(ctx context.Context, location string) (bucket, key *string, err error) {
	under := func(prefix string) bool { return strings.HasPrefix(location, prefix) }
	// Some servers and proxies read .. in a key as a file system would.
	steps := strings.FieldsFunc(location, func(c rune) bool { return c == '/' || c == '\\' })
	if !slices.ContainsFunc(s.prefixes, under) || slices.Contains(steps, "..") {
		return nil, nil, ErrOutside
	}
	s.connect.Do(func() {
		var settings aws.Config
		settings, s.err = config.LoadDefaultConfig(context.WithoutCancel(ctx))
		s.client = s3.NewFromConfig(settings, func(o *s3.Options) {
			o.UsePathStyle = o.BaseEndpoint != nil // few other servers have a host name for each bucket
			o.DisableLogOutputChecksumValidationSkipped = true
		})
	})
	b, k, _ := strings.Cut(location[len(scheme):], "/")
	return &b, &k, s.err
}

// explain sorts the SDK's errors into the kinds that callers tell apart.
func explain(err error) error {
	var status int
	if response, ok := errors.AsType[*awshttp.ResponseError](err); ok {
		status = response.HTTPStatusCode()
	}
	switch {
	case err == nil:
		return nil
	case status == http.StatusNotFound:
		return fs.ErrNotExist
	case status == http.StatusPreconditionFailed:
		return reader.ErrChanged
	case status == http.StatusForbidden:
		return err
	}
	return fmt.Errorf("%w: %w", ErrUnavailable, err)
}

func (s *objects) Find(ctx context.Context, name string) (found []Input, err error) {
	bucket, key, err := s.resolve(ctx, name)
	if err != nil {
		return nil, err
	}
	wild := strings.IndexAny(*key, `*?[\`)
	if *key == "" || strings.HasSuffix(*key, "/") {
		return nil, fmt.Errorf("is a prefix: name the objects in it, as in '%s'", Join(name, "*"))
	} else if wild < 0 {
		head, err := s.client.HeadObject(ctx, &s3.HeadObjectInput{Bucket: bucket, Key: key})
		if err != nil {
			return nil, explain(err)
		}
		return []Input{{name, name, aws.ToInt64(head.ContentLength), aws.ToString(head.ETag)}}, nil
	}
	if _, err := path.Match(*key, ""); err != nil {
		return nil, err
	}
	all, err := s.list(ctx, bucket, (*key)[:wild])
	for _, object := range all {
		if matches, _ := path.Match(*key, *object.Key); matches && !strings.HasSuffix(*object.Key, "/") {
			location := scheme + *bucket + "/" + *object.Key
			found = append(found, Input{location, location, aws.ToInt64(object.Size), aws.ToString(object.ETag)})
		}
	}
	if err == nil && len(found) == 0 {
		err = errors.New("no object matches")
	}
	slices.SortFunc(found, func(a, b Input) int { return strings.Compare(a.Name, b.Name) })
	return found, err
}

func (s *objects) list(ctx context.Context, bucket *string, prefix string) (all []types.Object, err error) {
	for pages := s3.NewListObjectsV2Paginator(s.client, &s3.ListObjectsV2Input{Bucket: bucket, Prefix: &prefix}); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, explain(err)
		}
		all = append(all, page.Contents...)
	}
	return all, nil
}

func (s *objects) Open(ctx context.Context, in Input) (io.ReaderAt, error) {
	bucket, key, err := s.resolve(ctx, in.Location)
	if err != nil {
		return nil, err
	}
	return &ranged{size: in.Size, get: func(p []byte, offset int64) error {
		span := fmt.Sprintf("%d-%d", offset, offset+int64(len(p))-1)
		object, err := s.client.GetObject(ctx, &s3.GetObjectInput{Bucket: bucket, Key: key, IfMatch: &in.Version, Range: new("bytes=" + span)})
		if err = explain(err); errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w: it was deleted", reader.ErrChanged)
		} else if err != nil {
			return err
		}
		defer object.Body.Close()
		if aws.ToString(object.ETag) != in.Version {
			return reader.ErrChanged
		} else if !strings.HasPrefix(aws.ToString(object.ContentRange), "bytes "+span+"/") {
			return fmt.Errorf("the server did not send bytes %s as it was asked to", span)
		}
		_, err = io.ReadFull(object.Body, p)
		return explain(err)
	}}, nil
}

func (s *objects) Read(ctx context.Context, location string) ([]byte, error) {
	bucket, key, err := s.resolve(ctx, location)
	if err != nil {
		return nil, err
	}
	object, err := s.client.GetObject(ctx, &s3.GetObjectInput{Bucket: bucket, Key: key})
	if err != nil {
		return nil, explain(err)
	}
	defer object.Body.Close()
	data, err := io.ReadAll(object.Body)
	return data, explain(err)
}

func (s *objects) Write(ctx context.Context, location string, data []byte) error {
	bucket, key, err := s.resolve(ctx, location)
	if err != nil {
		return err
	}
	_, err = s.client.PutObject(ctx, &s3.PutObjectInput{Bucket: bucket, Key: key, Body: bytes.NewReader(data)})
	return explain(err)
}

func (s *objects) MakeDir(context.Context, string) error { return nil }

func (s *objects) List(ctx context.Context, dir string) (names []string, err error) {
	bucket, prefix, err := s.resolve(ctx, Join(dir, ""))
	if err != nil {
		return nil, err
	}
	all, err := s.list(ctx, bucket, *prefix)
	for _, object := range all {
		names = append(names, strings.TrimPrefix(*object.Key, *prefix))
	}
	return names, err
}

func (s *objects) RemoveDir(ctx context.Context, dir string) error {
	const mostAtOnce = 1000 // S3's limit
	bucket, prefix, err := s.resolve(ctx, Join(dir, ""))
	if err != nil {
		return err
	}
	all, err := s.list(ctx, bucket, *prefix)
	for batch := range slices.Chunk(all, mostAtOnce) {
		doomed := &types.Delete{Quiet: new(true)}
		for _, object := range batch {
			doomed.Objects = append(doomed.Objects, types.ObjectIdentifier{Key: object.Key})
		}
		reply, err := s.client.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: bucket, Delete: doomed})
		if err != nil {
			return explain(err)
		} else if len(reply.Errors) > 0 {
			return fmt.Errorf("deleting %s: %s", aws.ToString(reply.Errors[0].Key), aws.ToString(reply.Errors[0].Message))
		}
	}
	return err
}
