package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/s3"

	"github.com/rowfold/rowfold/internal/fault"
	"github.com/rowfold/rowfold/reader"
)

// A connection sends requests to S3, each to its bucket's region.
type connection struct {
	mutex    sync.Mutex
	settings *aws.Config           // loaded at first use, since a run on files needs none
	regions  map[string]string     // by bucket, where it is not the default
	clients  map[string]*s3.Client // by region
}

// mostIdle is above the requests that a run makes at once, so that none needs a new connection.
const mostIdle = 256

func (c *connection) client(ctx context.Context, bucket string) (*s3.Client, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.settings == nil {
		keepAlive := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
			t.MaxIdleConns, t.MaxIdleConnsPerHost = mostIdle, mostIdle
		})
		settings, err := config.LoadDefaultConfig(context.WithoutCancel(ctx), config.WithHTTPClient(keepAlive))
		if err != nil {
			return nil, err
		}
		c.settings, c.regions, c.clients = &settings, map[string]string{}, map[string]*s3.Client{}
	}
	region := cmp.Or(c.regions[bucket], c.settings.Region, "us-east-1")
	if c.clients[region] == nil {
		c.clients[region] = s3.NewFromConfig(*c.settings, func(o *s3.Options) {
			o.Region = region
			o.UsePathStyle = o.BaseEndpoint != nil // few other servers have a host name for each bucket
			o.DisableLogOutputChecksumValidationSkipped = true
			o.Retryer, o.RetryMaxAttempts = aws.NopRetryer{}, 0 // the SDK cannot retry a body, so call retries everything
			o.HTTPClient = stallGuard{o.HTTPClient}
		})
	}
	return c.clients[region], nil
}

// A request is given up after so many failures in a row. The pause after each is
// twice the last. A stall counts double, since it has taken long already.
const (
	maxFailures = 6
	firstPause  = 100 * time.Millisecond
)

// errResume is from a request that failed after some progress, and can go on from there.
var errResume = errors.New("the response was cut")

// call runs a request until it succeeds, or fails in a way that is likely to last.
func (c *connection) call(ctx context.Context, bucket string, request func(*s3.Client) error) error {
	for failures := 1; ; failures++ {
		client, err := c.client(ctx, bucket)
		if err != nil {
			return err
		}
		if _, err := c.settings.Credentials.Retrieve(ctx); err != nil { // they are cached
			return cmp.Or(context.Cause(ctx), fmt.Errorf("%w without credentials: set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY (%s)", fault.ErrUnavailable, err.Error()))
		}
		switch err = request(client); {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case errors.Is(err, errResume):
			failures = 0
			continue
		case failures < maxFailures && c.learnRegion(ctx, client, bucket, err):
			continue
		case errors.Is(err, errStalled):
			failures++
		}
		if failures >= maxFailures || !isRetryable(err) {
			return classify(err)
		}
		select {
		case <-time.After(firstPause << (failures - 1)):
		case <-ctx.Done():
		}
	}
}

// learnRegion says whether a request failed because its bucket is in another region.
func (c *connection) learnRegion(ctx context.Context, client *s3.Client, bucket string, err error) bool {
	if !slices.Contains([]int{http.StatusMovedPermanently, http.StatusTemporaryRedirect, http.StatusBadRequest}, statusOf(err)) {
		return false
	}
	region := regionOf(err)
	if region == "" { // HeadBucket tells the region even to one who may not list the bucket
		head, err := client.HeadBucket(ctx, &s3.HeadBucketInput{Bucket: &bucket})
		if region = regionOf(err); err == nil {
			region = aws.ToString(head.BucketRegion)
		}
	}
	if region == "" || region == client.Options().Region {
		return false
	}
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.regions[bucket] = region
	return true
}

// responseOf returns the response that an error tells of, or else an empty one.
func responseOf(err error) *http.Response {
	if failure, ok := errors.AsType[*awshttp.ResponseError](err); ok && failure.Response != nil && failure.Response.Response != nil {
		return failure.Response.Response
	}
	return new(http.Response)
}

func statusOf(err error) int    { return responseOf(err).StatusCode }
func regionOf(err error) string { return responseOf(err).Header.Get("X-Amz-Bucket-Region") }

func isRetryable(err error) bool {
	return errors.Is(err, errTransfer) || statusOf(err) == http.StatusTooManyRequests ||
		retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool()
}

// classify sorts errors into the kinds that callers tell apart. Only the text of the
// SDK's is kept: for a dropped connection it wraps io.EOF, which would pass for an end.
func classify(err error) error {
	switch status := statusOf(err); {
	case status == http.StatusNotFound:
		return fs.ErrNotExist
	case status == http.StatusPreconditionFailed, errors.Is(err, reader.ErrChanged):
		return reader.ErrChanged
	case status == http.StatusForbidden:
		return fmt.Errorf("%w, or it does not exist (S3 tells which only to one who has s3:ListBucket): %s", fs.ErrPermission, err.Error())
	}
	return fmt.Errorf("%w: %s", fault.ErrUnavailable, err.Error())
}
