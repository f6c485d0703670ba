package s3

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"
)

// timing says how long a request is tried, and how long one attempt may go without an answer.
type timing struct{ request, answer time.Duration }

var patience = timing{request: 30 * time.Second, answer: 10 * time.Second}

// slowestLink is the bytes in a second that an attempt is given time for.
const slowestLink = 100_000

// once turns the client's own retries off. They give up within seconds, wait for ever on a server that
// is silent, and leave out the reading of a body.
func once(o *s3.Options) {
	o.Retryer, o.DisableLogOutputChecksumValidationSkipped = aws.NopRetryer{}, true
}

// attempt is the context of one, which ends if that takes too long.
type attempt struct {
	context.Context
	overdue *time.Timer
	answer  time.Duration
}

// allowFor gives the attempt time, from now, to move some bytes and get an answer.
func (a *attempt) allowFor(bytes int64) {
	a.overdue.Reset(a.answer + time.Duration(bytes/slowestLink)*time.Second)
}

var errSilent = errors.New("the server did not answer in time")

// do makes a request until it succeeds, is refused, or has failed for too long.
func (s *store) do(ctx context.Context, doing, name string, request func(*attempt) error) error {
	if s.err != nil {
		return s.err
	}
	if !fs.ValidPath(name) {
		return fmt.Errorf("the name %q: %w", name, fs.ErrInvalid)
	}
	began := time.Now()
	for attempts, pause := 1, 25*time.Millisecond; ; attempts, pause = attempts+1, min(2*pause, 2*time.Second) {
		err := s.try(ctx, request)
		switch {
		case err == nil:
			return nil
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !passes(err):
			return fmt.Errorf("%s %s: %w", doing, *s.key(name), err)
		case time.Since(began) >= s.patience.request && attempts >= 3: // one of a large file may take all that time
			return fmt.Errorf("%s %s: the server could not be reached in %v: %w", doing, *s.key(name), s.patience.request, err)
		}
		select {
		case <-time.After(pause/2 + rand.N(pause/2)):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

func (s *store) try(ctx context.Context, request func(*attempt) error) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	a := &attempt{ctx, time.AfterFunc(s.patience.answer, func() { cancel(errSilent) }), s.patience.answer}
	defer a.overdue.Stop()
	err := request(a)
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

// passes reports whether the same request may succeed later.
func passes(err error) bool {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return false
	}
	switch status := statusOf(err); {
	case status == http.StatusNotImplemented:
		return false
	case status >= 500, status == http.StatusTooManyRequests, status == http.StatusRequestTimeout:
		return true
	case status >= 300:
		// The first is for a write that met a rival, and may yet win.
		return codeOf(err) == "ConditionalRequestConflict" || codeOf(err) == "RequestTimeout"
	}
	_, ofNetwork := errors.AsType[net.Error](err)
	return ofNetwork || errors.Is(err, errSilent) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.EOF)
}

// statusOf returns the HTTP status of an error, or 0.
func statusOf(err error) int {
	if answer, ok := errors.AsType[*smithyhttp.ResponseError](err); ok && answer.Response != nil && answer.Response.Response != nil {
		return answer.HTTPStatusCode()
	}
	return 0
}

// codeOf returns S3's name for an error, or "".
func codeOf(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return ""
}

// lentBytes is a request's body. Go's HTTP client may still read one after the request has returned,
// when the caller is filling its bytes anew.
type lentBytes struct {
	mu   sync.Mutex
	data *bytes.Reader
}

func (b *lentBytes) Read(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Read(p)
}

func (b *lentBytes) Seek(offset int64, whence int) (int64, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.data.Seek(offset, whence)
}

func (b *lentBytes) takeBack() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.data.Reset(nil)
}
