package gmpgrpc

import (
	"context"
	"errors"
	"strconv"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/gmp/gmp"
)

// Config says which group serves each call, and when a refused client should retry.
type Config struct {
	// Pick returns the group for a call, or nil to serve it in place. The method is
	// in full: "/package.Service/Method". Pick is required. It runs outside any
	// limit, so it should be cheap.
	Pick func(ctx context.Context, method string) *gmp.Group

	// RetryPushback, if positive, is sent with a refusal for overload, as the trailer
	// grpc-retry-pushback-ms, in whole milliseconds rounded up. A client whose retry
	// policy lists RESOURCE_EXHAUSTED then waits that long. By default none is sent,
	// since it takes the place of the client's own backoff and jitter.
	RetryPushback time.Duration
}

// UnaryInterceptor returns an interceptor that runs each handler as a job of the
// group that Pick returns. gRPC decodes the request and encodes the response
// outside the job.
func (c Config) UnaryInterceptor() grpc.UnaryServerInterceptor {
	c.mustHavePick()
	return func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (response any, err error) {
		refusal := c.serve(ctx, info.FullMethod, func() { response, err = handler(ctx, request) })
		if refusal != nil {
			grpc.SetTrailer(ctx, c.trailerFor(refusal)) // fails only if there is no client to tell
			return nil, statusFor(refusal)
		}
		return response, err
	}
}

// StreamInterceptor is [Config.UnaryInterceptor] for streams. A stream is one job,
// and counts towards MaxActive until its handler returns, however idle it is.
func (c Config) StreamInterceptor() grpc.StreamServerInterceptor {
	c.mustHavePick()
	return func(server any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler) (err error) {
		refusal := c.serve(stream.Context(), info.FullMethod, func() { err = handler(server, stream) })
		if refusal != nil {
			stream.SetTrailer(c.trailerFor(refusal))
			return statusFor(refusal)
		}
		return err
	}
}

func (c Config) mustHavePick() {
	if c.Pick == nil {
		panic("gmpgrpc: Config.Pick is nil")
	}
}

// serve returns an error only if handle was not called. The handler's own error
// does not pass through TryRun, where it could be taken for a refusal.
func (c Config) serve(ctx context.Context, method string, handle func()) (refusal error) {
	g := c.Pick(ctx, method)
	if g == nil {
		handle()
		return nil
	}
	return g.TryRun(ctx, func() error {
		handle()
		return nil
	})
}

// statusFor leaves out the text of gmp's errors, which names the group.
func statusFor(refusal error) error {
	switch {
	case errors.Is(refusal, gmp.ErrFull):
		return status.Error(codes.ResourceExhausted, "the server is overloaded")
	case errors.Is(refusal, gmp.ErrClosed):
		return status.Error(codes.Unavailable, "the server is not accepting calls")
	}
	return status.FromContextError(refusal).Err()
}

func (c Config) trailerFor(refusal error) metadata.MD {
	if c.RetryPushback <= 0 || !errors.Is(refusal, gmp.ErrFull) {
		return nil
	}
	milliseconds := (c.RetryPushback-1)/time.Millisecond + 1
	return metadata.Pairs("grpc-retry-pushback-ms", strconv.FormatInt(int64(milliseconds), 10))
}
