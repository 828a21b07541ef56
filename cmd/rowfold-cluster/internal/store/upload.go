package store

import (
	"bytes"
	"context"
	"io"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
)

// S3 takes at most 5 GB in one request, and 10,000 parts in one upload. Parts start
// small, since each is held in memory, and double so often that a terabyte fits.
var firstPartSize = 16 << 20

const partsPerDoubling = 2000

// An upload writes an object: in one request if it is small, and otherwise in parts.
type upload struct {
	*connection
	ctx         context.Context
	bucket, key string

	unsent   []byte
	id       *string // nil until there is a part
	checksum types.ChecksumAlgorithm
	parts    []types.CompletedPart
}

func (s *objects) Write(ctx context.Context, location string, contents io.WriterTo) error {
	bucket, key, err := s.resolve(location)
	if err != nil {
		return err
	}
	u := &upload{connection: &s.connection, ctx: ctx, bucket: bucket, key: key}
	if _, err = contents.WriteTo(u); err == nil {
		err = u.finish()
	}
	if err != nil && u.id != nil {
		u.abort()
	}
	return err
}

func (u *upload) Write(p []byte) (written int, err error) {
	for written < len(p) {
		room := firstPartSize<<(len(u.parts)/partsPerDoubling) - len(u.unsent)
		if room == 0 {
			if err := u.sendPart(); err != nil {
				return written, err
			}
			continue
		}
		n := min(room, len(p)-written)
		u.unsent, written = append(u.unsent, p[written:written+n]...), written+n
	}
	return written, nil
}

func (u *upload) begin(client *s3.Client) error {
	if client.Options().RequestChecksumCalculation != aws.RequestChecksumCalculationWhenRequired {
		u.checksum = types.ChecksumAlgorithmCrc32 // the SDK adds it to each part, so the upload must declare it
	}
	begun, err := client.CreateMultipartUpload(u.ctx, &s3.CreateMultipartUploadInput{Bucket: &u.bucket, Key: &u.key, ChecksumAlgorithm: u.checksum})
	if err == nil {
		u.id = begun.UploadId
	}
	return err
}

func (u *upload) sendPart() error {
	if u.id == nil {
		if err := u.call(u.ctx, u.bucket, u.begin); err != nil {
			return err
		}
	}
	number := new(int32(len(u.parts) + 1))
	return u.call(u.ctx, u.bucket, func(client *s3.Client) error {
		part, err := client.UploadPart(u.ctx, &s3.UploadPartInput{
			Bucket: &u.bucket, Key: &u.key, UploadId: u.id, PartNumber: number, ChecksumAlgorithm: u.checksum, Body: bytes.NewReader(u.unsent),
		})
		if err == nil {
			u.parts = append(u.parts, types.CompletedPart{PartNumber: number, ETag: part.ETag, ChecksumCRC32: part.ChecksumCRC32})
			u.unsent = u.unsent[:0]
		}
		return err
	})
}

func (u *upload) finish() error {
	if u.id == nil {
		return u.call(u.ctx, u.bucket, func(client *s3.Client) error {
			_, err := client.PutObject(u.ctx, &s3.PutObjectInput{Bucket: &u.bucket, Key: &u.key, Body: bytes.NewReader(u.unsent)})
			return err
		})
	}
	if err := u.sendPart(); err != nil {
		return err
	}
	return u.call(u.ctx, u.bucket, func(client *s3.Client) error {
		_, err := client.CompleteMultipartUpload(u.ctx, &s3.CompleteMultipartUploadInput{
			Bucket: &u.bucket, Key: &u.key, UploadId: u.id, MultipartUpload: &types.CompletedMultipartUpload{Parts: u.parts},
		})
		return err
	})
}

// abort removes the parts, which would cost money and be in no listing.
func (u *upload) abort() {
	ctx := context.WithoutCancel(u.ctx)
	_ = u.call(ctx, u.bucket, func(client *s3.Client) error { // there is already a worse error to report
		_, err := client.AbortMultipartUpload(ctx, &s3.AbortMultipartUploadInput{Bucket: &u.bucket, Key: &u.key, UploadId: u.id})
		return err
	})
}
