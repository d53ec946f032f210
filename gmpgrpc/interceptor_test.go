package gmpgrpc_test

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	testpb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmpgrpc"
	"github.com/gmp/gmp/internal/verify/rig"
)

func succeed(context.Context) error { return nil }

func unreachable(t *testing.T) func(context.Context) error {
	return func(context.Context) error {
		t.Error("the handler ran")
		return nil
	}
}

func TestCallRunsInTheGroupThatIsPicked(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		var s *site
		s = newSite(t, gmpgrpc.Config{Pick: func(ctx context.Context, method string) *gmp.Group {
			if method != k.method {
				t.Errorf("Pick was given %s", method)
			}
			if metadata.ValueFromIncomingContext(ctx, "tenant") == nil {
				return nil
			}
			return s.group
		}}, succeed)
		for spawned, ctx := range []context.Context{t.Context(), metadata.AppendToOutgoingContext(t.Context(), "tenant", "a")} {
			if r := k.call(s, ctx); r.echo != "hello" || r.err != nil {
				t.Errorf("got %q, %v", r.echo, r.err)
			}
			if here, all := s.group.Stats().Spawned, s.rt.Stats().Spawned; here != uint64(spawned) || all != here {
				t.Errorf("%d tasks, %d of them in the group, want %d", all, here, spawned)
			}
		}
	})
}

func TestRefusalHasItsCodeAndDoesNotNameTheGroup(t *testing.T) {
	for name, c := range map[string]struct {
		cause    func(*site, *testing.T)
		code     codes.Code
		pushback []string
	}{
		"full":      {(*site).fill, codes.ResourceExhausted, []string{"1000"}},
		"closed":    {func(s *site, t *testing.T) { rig.Check(t, s.group.Close()) }, codes.Unavailable, nil},
		"shut down": {func(s *site, t *testing.T) { rig.ShutDown(t, s.rt) }, codes.Unavailable, nil},
	} {
		t.Run(name, func(t *testing.T) {
			eachKind(t, func(t *testing.T, k kind) {
				s := newSite(t, gmpgrpc.Config{RetryPushback: time.Second}, unreachable(t))
				c.cause(s, t)
				r := k.call(s, t.Context())
				r.want(t, c.code, c.pushback...)
				if strings.Contains(status.Convert(r.err).Message(), groupName) {
					t.Errorf("the client learned the group's name: %v", r.err)
				}
			})
		})
	}
}

func TestPushbackIsOptionalAndRoundedUp(t *testing.T) {
	for delay, want := range map[time.Duration][]string{-1: nil, 0: nil, 1: {"1"}, time.Millisecond: {"1"}, time.Millisecond + 1: {"2"}} {
		t.Run(delay.String(), func(t *testing.T) {
			s := newSite(t, gmpgrpc.Config{RetryPushback: delay}, unreachable(t))
			s.fill(t)
			s.unary(t.Context()).want(t, codes.ResourceExhausted, want...)
		})
	}
}

// Unless the client obeys the pushback, it waits for an hour.
const retryPolicy = `{"methodConfig": [{"name": [{}], "retryPolicy": {
	"maxAttempts": 2, "initialBackoff": "3600s", "maxBackoff": "3600s", "backoffMultiplier": 1,
	"retryableStatusCodes": ["RESOURCE_EXHAUSTED"]}}]}`

func TestClientRetriesAfterThePushback(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		var s *site
		s = newSite(t, gmpgrpc.Config{RetryPushback: time.Millisecond, Pick: func(ctx context.Context, _ string) *gmp.Group {
			if metadata.ValueFromIncomingContext(ctx, "grpc-previous-rpc-attempts") != nil {
				return s.rt.Root()
			}
			return s.group
		}}, succeed, grpc.WithDefaultServiceConfig(retryPolicy))
		s.fill(t)
		if r, refused := k.call(s, t.Context()), s.group.Stats().Refused; r.echo != "hello" || r.err != nil || refused != 1 {
			t.Errorf("got %q, %v after %d refusals", r.echo, r.err, refused)
		}
	})
}

func TestCallCancelledWhileQueuedFreesItsRoom(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		s := newSite(t, gmpgrpc.Config{}, unreachable(t))
		s.occupy(t)
		ctx, cancel := context.WithCancel(t.Context())
		go k.call(s, ctx)
		rig.Eventually(t, "the call is queued", func() bool { return s.group.Stats().QueuedJobs == 1 })
		cancel()
		if end, queued := <-s.endings, s.group.Stats().QueuedJobs; status.Code(end.err) != codes.Canceled || queued != 0 {
			t.Errorf("got %v, with %d calls queued", end.err, queued)
		}
	})
}

// A real client resets the stream at its deadline, so the server might see either code.
func TestPassedDeadlineHasItsCode(t *testing.T) {
	rt := rig.NewRuntime(t, gmp.Config{Procs: 1})
	intercept := gmpgrpc.Config{Pick: func(context.Context, string) *gmp.Group { return rt.Root() }}.UnaryInterceptor()
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	_, err := intercept(ctx, nil, &grpc.UnaryServerInfo{}, func(ctx context.Context, _ any) (any, error) { return nil, unreachable(t)(ctx) })
	if status.Code(err) != codes.DeadlineExceeded {
		t.Errorf("got %v", err)
	}
}

func TestRunningHandlerSeesCancellationAndIsWaitedFor(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		ctx, cancel := context.WithCancel(t.Context())
		gaveUp := errors.New("gave up")
		s := newSite(t, gmpgrpc.Config{}, func(ctx context.Context) error {
			cancel()
			<-ctx.Done()
			return gaveUp
		})
		k.call(s, ctx).want(t, codes.Canceled)
		if end := <-s.endings; end.err != gaveUp {
			t.Errorf("got %v", end.err)
		}
	})
}

func TestHandlersOwnErrorIsNoRefusal(t *testing.T) {
	for own, code := range map[error]codes.Code{
		gmp.ErrFull:                            codes.Unknown,
		gmp.ErrClosed:                          codes.Unknown,
		status.Error(codes.NotFound, "no tea"): codes.NotFound,
	} {
		t.Run(own.Error(), func(t *testing.T) {
			eachKind(t, func(t *testing.T, k kind) {
				s := newSite(t, gmpgrpc.Config{RetryPushback: time.Second}, func(context.Context) error { return own })
				k.call(s, t.Context()).want(t, code)
				if end := <-s.endings; end.err != own {
					t.Errorf("it became %v", end.err)
				}
			})
		})
	}
}

func TestHandlerCanSetMetadata(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		s := newSite(t, gmpgrpc.Config{}, func(ctx context.Context) error { return grpc.SetTrailer(ctx, metadata.Pairs("tea", "green")) })
		if r := k.call(s, t.Context()); !slices.Equal(r.trailer["tea"], []string{"green"}) || r.err != nil {
			t.Errorf("got %v, %v", r.trailer, r.err)
		}
	})
}

func faultyHandler(context.Context) error { panic("out of tea") }

func TestPanicReachesTheRecoveryInterceptor(t *testing.T) {
	eachKind(t, func(t *testing.T, k kind) {
		s := newSite(t, gmpgrpc.Config{}, faultyHandler)
		k.call(s, t.Context()).want(t, codes.Internal)
		end := <-s.endings
		if p, ok := end.panicked.(*gmp.PanicError); !ok || p.Value != "out of tea" || !strings.Contains(string(p.Stack), "faultyHandler") {
			t.Errorf("recovered %v", end.panicked)
		}
		if active := s.group.Stats().ActiveJobs; active != 0 {
			t.Errorf("%d jobs are still active", active)
		}
	})
}

func TestStreamIsOneJobUntilItEnds(t *testing.T) {
	s := newSite(t, gmpgrpc.Config{}, succeed)
	stream, err := s.client.FullDuplexCall(t.Context())
	rig.Check(t, err)
	for range 3 {
		rig.Check(t, stream.Send(&testpb.StreamingOutputCallRequest{Payload: hello}))
		_, err := stream.Recv()
		rig.Check(t, err)
		if stats := s.group.Stats(); stats.ActiveJobs != 1 || stats.Spawned != 1 {
			t.Errorf("%d jobs, %d of them active", stats.Spawned, stats.ActiveJobs)
		}
	}
	rig.Check(t, stream.CloseSend())
	if _, err := stream.Recv(); err != io.EOF || s.group.Stats().ActiveJobs != 0 {
		t.Errorf("ended with %v, and %d jobs are active", err, s.group.Stats().ActiveJobs)
	}
}

func TestMissingPickIsFoundBeforeAnyCall(t *testing.T) {
	for name, misuse := range map[string]func(){
		"unary":  func() { gmpgrpc.Config{}.UnaryInterceptor() },
		"stream": func() { gmpgrpc.Config{}.StreamInterceptor() },
	} {
		t.Run(name, func(t *testing.T) {
			defer func() {
				if got := recover(); got != "gmpgrpc: Config.Pick is nil" {
					t.Errorf("panicked with %v", got)
				}
			}()
			misuse()
		})
	}
}
