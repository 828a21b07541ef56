package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
)

// errTransfer matches a request that broke off, and errStalled one that stood still.
var (
	errTransfer = errors.New("the transfer failed")
	errStalled  = fmt.Errorf("%w: it stalled", errTransfer)
)

// defaultStallTimeout holds until a run's own is known.
const defaultStallTimeout = time.Minute

type stallTimeoutKey struct{}

// WithStallTimeout returns a context under which a request to S3 fails once it has
// neither sent nor received anything for so long. Zero is never.
func WithStallTimeout(ctx context.Context, timeout time.Duration) context.Context {
	if timeout == 0 {
		timeout = math.MaxInt64
	}
	return context.WithValue(ctx, stallTimeoutKey{}, timeout)
}

// A stallGuard is an HTTP client that cancels a request that makes no progress.
type stallGuard struct{ client s3.HTTPClient }

func (g stallGuard) Do(request *http.Request) (*http.Response, error) {
	timeout, ok := request.Context().Value(stallTimeoutKey{}).(time.Duration)
	if !ok {
		timeout = defaultStallTimeout
	}
	ctx, cancel := context.WithCancelCause(request.Context())
	t := &transfer{ctx: ctx, cancel: cancel, timeout: timeout}
	t.timer = time.AfterFunc(timeout, func() { cancel(fmt.Errorf("%w for %v (--stall-timeout)", errStalled, timeout)) })

	request = request.WithContext(ctx)
	if request.Body != nil && request.Body != http.NoBody {
		request.Body = requestBody{request.Body, t}
	}
	response, err := g.client.Do(request)
	if err != nil {
		defer t.end()
		return nil, t.explain(err)
	}
	t.progress()
	response.Body = responseBody{response.Body, t}
	return response, nil
}

// A transfer is one request and its response.
type transfer struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	timeout time.Duration
}

func (t *transfer) progress() { t.timer.Reset(t.timeout) }

func (t *transfer) end() {
	t.timer.Stop()
	t.cancel(nil)
}

// explain keeps only the text of an error, which may wrap io.EOF.
func (t *transfer) explain(err error) error {
	if cause := context.Cause(t.ctx); cause != nil {
		return cause
	}
	return fmt.Errorf("%w: %s", errTransfer, err.Error())
}

type requestBody struct {
	io.ReadCloser
	transfer *transfer
}

func (b requestBody) Read(p []byte) (int, error) {
	b.transfer.progress()
	return b.ReadCloser.Read(p)
}

type responseBody struct {
	io.ReadCloser
	transfer *transfer
}

func (b responseBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.transfer.progress()
	if err != nil && err != io.EOF { //nolint:errorlint // one that only wraps it is no end
		err = b.transfer.explain(err)
	}
	return n, err
}

func (b responseBody) Close() error {
	defer b.transfer.end()
	return b.ReadCloser.Close()
}
