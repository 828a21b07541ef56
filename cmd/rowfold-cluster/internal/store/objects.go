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
	"github.com/rowfold/rowfold/cmd/internal/remote"
	"github.com/rowfold/rowfold/internal/source"
	"github.com/rowfold/rowfold/reader"
)

// objects are the part of S3 that is under some prefixes.
type objects struct {
	prefixes []string // each ends in a slash
	connection
}

func (s *objects) add(root string) error {
	if bucket, _, _ := strings.Cut(root[len(source.ObjectScheme):], "/"); bucket == "" {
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
	switch {
	case slices.Contains(steps, ".."):
		return "", "", dotsError{}
	case !slices.ContainsFunc(s.prefixes, under):
		return "", "", ErrOutside
	}
	bucket, key, _ = strings.Cut(location[len(source.ObjectScheme):], "/")
	if bucket == "" {
		return "", "", errors.New("it names no bucket")
	}
	return bucket, key, nil
}

type dotsError struct{}

func (dotsError) Error() string {
	return "a key with .. in its path is not read, since some servers would give another's object"
}
func (dotsError) Unwrap() error { return ErrOutside }

// A session is a [remote.Store]: the objects, under one context.
type session struct {
	objects *objects
	ctx     context.Context
}

func (s session) Find(name string) ([]remote.Snapshot, error) { return s.objects.Find(s.ctx, name) }

// Fetch goes on from where a response was cut.
func (s session) Fetch(object remote.Snapshot, offset, length int64, to io.ReaderFrom) error {
	bucket, key, err := s.objects.resolve(object.Location)
	if err != nil {
		return err
	}
	err = s.objects.call(s.ctx, bucket, func(client *s3.Client) error {
		n, err := readRange(s.ctx, client, s3.GetObjectInput{Bucket: &bucket, Key: &key, IfMatch: &object.Version}, offset, length, to)
		if offset, length = offset+n, length-n; err != nil && n > 0 {
			return errResume
		}
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%w: it was deleted", reader.ErrChanged)
	}
	return err
}

// readRange makes one request for some bytes. It is an error if fewer come.
func readRange(ctx context.Context, client *s3.Client, request s3.GetObjectInput, offset, length int64, to io.ReaderFrom) (int64, error) {
	span := fmt.Sprintf("%d-%d", offset, offset+length-1)
	request.Range = new("bytes=" + span)
	object, err := client.GetObject(ctx, &request)
	if err != nil {
		return 0, err
	}
	defer object.Body.Close()
	// A server may answer a range that is all of the object as if none were asked for.
	isWhole := offset == 0 && object.ContentRange == nil && aws.ToInt64(object.ContentLength) == length
	switch {
	case versionOf(object.ETag) != *request.IfMatch:
		return 0, reader.ErrChanged
	case !isWhole && !strings.HasPrefix(aws.ToString(object.ContentRange), "bytes "+span+"/"):
		return 0, fmt.Errorf("the server did not send bytes %s as it was asked to", span)
	}
	n, err := to.ReadFrom(io.LimitReader(object.Body, length))
	switch {
	case n == length:
		return n, nil
	case !errors.Is(err, errTransfer):
		err = fmt.Errorf("%w: only %d bytes of %s came", errTransfer, n, span)
	}
	return n, err
}

// versionOf returns an ETag in quotes, as If-Match takes it. Some servers list it bare.
func versionOf(etag *string) string {
	if bare := strings.Trim(aws.ToString(etag), `"`); bare != "" {
		return `"` + bare + `"`
	}
	return ""
}

func (s *objects) Open(ctx context.Context, in remote.Snapshot, memory int64) (io.ReaderAt, error) {
	if _, _, err := s.resolve(in.Location); err != nil {
		return nil, err
	}
	return remote.NewReader(session{s, ctx}, in, memory), nil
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
	return io.NopCloser(io.NewSectionReader(remote.NewReader(session{s, ctx}, in, 0), 0, in.Size)), nil
}

// MakeDir has nothing to do: S3 has no directories, and a bucket's policy says who may read.
func (s *objects) MakeDir(context.Context, string, privacy.Limit) error { return nil }

func (s *objects) List(ctx context.Context, dir string) (names []string, err error) {
	bucket, prefix, err := s.resolve(Join(dir, ""))
	if err != nil {
		return nil, err
	}
	err = s.list(ctx, bucket, prefix, func(key string, _ remote.Snapshot) { names = append(names, strings.TrimPrefix(key, prefix)) })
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
