package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"github.com/rowfold/rowfold/cmd/internal/privacy"
	"github.com/rowfold/rowfold/reader"
)

// objects are the part of S3 that is under some prefixes.
type objects struct {
	prefixes []string // each ends in a slash
	connection
}

func (s *objects) add(root string) error {
	if bucket, _, _ := strings.Cut(root[len(scheme):], "/"); bucket == "" {
		return fmt.Errorf("%s names no bucket", root)
	}
	s.prefixes = append(s.prefixes, Join(root, ""))
	return nil
}

// resolve splits a location, if it is under the prefixes.
func (s *objects) resolve(location string) (bucket, key string, err error) {
	under := func(prefix string) bool { return strings.HasPrefix(location, prefix) }
	// Some servers and proxies read .. in a key as a file system would.
	steps := strings.FieldsFunc(location, func(c rune) bool { return c == '/' || c == '\\' })
	if !slices.ContainsFunc(s.prefixes, under) || slices.Contains(steps, "..") {
		return "", "", ErrOutside
	}
	bucket, key, _ = strings.Cut(location[len(scheme):], "/")
	return bucket, key, nil
}

func (s *objects) Open(ctx context.Context, in Snapshot) (io.ReaderAt, error) {
	bucket, key, err := s.resolve(in.Location)
	if err != nil {
		return nil, err
	}
	return &ranged{size: in.Size, get: func(p []byte, offset int64) error {
		err := s.call(ctx, bucket, func(client *s3.Client) error {
			n, err := readRange(ctx, client, s3.GetObjectInput{Bucket: &bucket, Key: &key, IfMatch: &in.Version}, p, offset)
			if p, offset = p[n:], offset+int64(n); err != nil && n > 0 {
				return errResume
			}
			return err
		})
		if errors.Is(err, fs.ErrNotExist) {
			return fmt.Errorf("%w: it was deleted", reader.ErrChanged)
		}
		return err
	}}, nil
}

// readRange makes one request for the bytes at offset. It is an error if they do not fill p.
func readRange(ctx context.Context, client *s3.Client, request s3.GetObjectInput, p []byte, offset int64) (int, error) {
	span := fmt.Sprintf("%d-%d", offset, offset+int64(len(p))-1)
	request.Range = new("bytes=" + span)
	object, err := client.GetObject(ctx, &request)
	if err != nil {
		return 0, err
	}
	defer object.Body.Close()
	switch {
	case aws.ToString(object.ETag) != *request.IfMatch:
		return 0, reader.ErrChanged
	case !strings.HasPrefix(aws.ToString(object.ContentRange), "bytes "+span+"/"):
		return 0, fmt.Errorf("the server did not send bytes %s as it was asked to", span)
	}
	n, err := io.ReadFull(object.Body, p)
	if err != nil && !errors.Is(err, errTransfer) {
		err = fmt.Errorf("%w: only %d bytes of %s came", errTransfer, n, span)
	}
	return n, err
}

func (s *objects) Read(ctx context.Context, location string) (io.ReadCloser, error) {
	bucket, key, err := s.resolve(location)
	if err != nil {
		return nil, err
	}
	in, err := s.head(ctx, bucket, key)
	if err != nil {
		return nil, err
	}
	object, err := s.Open(ctx, in)
	if err != nil {
		return nil, err
	}
	return io.NopCloser(io.NewSectionReader(object, 0, in.Size)), nil
}

// MakeDir has nothing to do: S3 has no directories, and a bucket's policy says who may read.
func (s *objects) MakeDir(context.Context, string, privacy.Limit) error { return nil }

func (s *objects) List(ctx context.Context, dir string) (names []string, err error) {
	bucket, prefix, err := s.resolve(Join(dir, ""))
	if err != nil {
		return nil, err
	}
	all, err := s.list(ctx, bucket, prefix)
	for _, object := range all {
		names = append(names, strings.TrimPrefix(object.Location, Join(dir, "")))
	}
	return names, err
}

func (s *objects) RemoveDir(ctx context.Context, dir string) error {
	const mostAtOnce = 1000 // S3's limit
	bucket, prefix, err := s.resolve(Join(dir, ""))
	if err != nil {
		return err
	}
	names, err := s.List(ctx, dir)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(names, mostAtOnce) {
		keys := &types.Delete{Quiet: new(true)}
		for _, name := range batch {
			keys.Objects = append(keys.Objects, types.ObjectIdentifier{Key: new(prefix + name)})
		}
		var reply *s3.DeleteObjectsOutput
		err := s.call(ctx, bucket, func(client *s3.Client) (err error) {
			reply, err = client.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: &bucket, Delete: keys})
			return err
		})
		switch {
		case err != nil:
			return err
		case len(reply.Errors) > 0:
			return fmt.Errorf("deleting %s: %s", aws.ToString(reply.Errors[0].Key), aws.ToString(reply.Errors[0].Message))
		}
	}
	return nil
}
