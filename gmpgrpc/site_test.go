package gmpgrpc_test

import (
	"context"
	"io"
	"net"
	"slices"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	testpb "google.golang.org/grpc/interop/grpc_testing"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmpgrpc"
	"github.com/gmp/gmp/internal/verify/rig"
)

const groupName = "secret-tenant"

// A site is a server on loopback whose handlers run in a group of one, and its client.
type site struct {
	rt      *gmp.Runtime
	group   *gmp.Group
	client  testpb.TestServiceClient
	endings chan ending
}

// An ending is what an interceptor before gmpgrpc's saw of a call.
type ending struct {
	err      error
	panicked any
}

// A service echoes, if before returns nil.
type service struct {
	testpb.UnimplementedTestServiceServer
	before func(context.Context) error
}

func (s service) UnaryCall(ctx context.Context, request *testpb.SimpleRequest) (*testpb.SimpleResponse, error) {
	return &testpb.SimpleResponse{Payload: request.Payload}, s.before(ctx)
}

func (s service) FullDuplexCall(stream testpb.TestService_FullDuplexCallServer) error {
	err := s.before(stream.Context())
	for err == nil {
		var request *testpb.StreamingOutputCallRequest
		if request, err = stream.Recv(); err == nil {
			err = stream.Send(&testpb.StreamingOutputCallResponse{Payload: request.Payload})
		}
	}
	if err == io.EOF {
		return nil
	}
	return err
}

// newSite picks the site's group, unless config has a Pick.
func newSite(t *testing.T, config gmpgrpc.Config, handler func(context.Context) error, options ...grpc.DialOption) *site {
	s := &site{rt: rig.NewRuntime(t, gmp.Config{Procs: 2}), endings: make(chan ending, 16)}
	var err error
	s.group, err = s.rt.NewGroup(gmp.GroupConfig{Name: groupName, MaxActive: 1, MaxQueued: 1})
	rig.Check(t, err)
	if config.Pick == nil {
		config.Pick = func(context.Context, string) *gmp.Group { return s.group }
	}
	server := grpc.NewServer(
		grpc.WaitForHandlers(true),
		grpc.ChainUnaryInterceptor(s.recoverUnary, config.UnaryInterceptor()),
		grpc.ChainStreamInterceptor(s.recoverStream, config.StreamInterceptor()),
	)
	testpb.RegisterTestServiceServer(server, service{before: handler})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	rig.Check(t, err)
	go server.Serve(listener)
	t.Cleanup(server.Stop)

	conn, err := grpc.NewClient(listener.Addr().String(), append(options, grpc.WithTransportCredentials(insecure.NewCredentials()))...)
	rig.Check(t, err)
	t.Cleanup(func() { conn.Close() })
	s.client = testpb.NewTestServiceClient(conn)
	return s
}

func (s *site) recoverUnary(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (_ any, err error) {
	defer s.recordEnding(&err)
	return next(ctx, request)
}

func (s *site) recoverStream(server any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, next grpc.StreamHandler) (err error) {
	defer s.recordEnding(&err)
	return next(server, stream)
}

func (s *site) recordEnding(err *error) {
	v := recover()
	if v != nil {
		*err = status.Error(codes.Internal, "recovered")
	}
	s.endings <- ending{*err, v}
}

// occupy takes the group's one place, or else its queue's, until the test ends.
func (s *site) occupy(t *testing.T) {
	rig.Check(t, s.group.Go(func() { <-t.Context().Done() }))
}

func (s *site) fill(t *testing.T) {
	s.occupy(t)
	s.occupy(t)
}

// A reply is what the client saw of a call.
type reply struct {
	echo    string
	trailer metadata.MD
	err     error
}

func (r reply) want(t *testing.T, code codes.Code, pushback ...string) {
	t.Helper()
	if got := r.trailer["grpc-retry-pushback-ms"]; status.Code(r.err) != code || !slices.Equal(got, pushback) {
		t.Errorf("got %v with pushback %q, want %v with %q", r.err, got, code, pushback)
	}
}

var hello = &testpb.Payload{Body: []byte("hello")}

func (s *site) unary(ctx context.Context) reply {
	var trailer metadata.MD
	response, err := s.client.UnaryCall(ctx, &testpb.SimpleRequest{Payload: hello}, grpc.Trailer(&trailer))
	return reply{string(response.GetPayload().GetBody()), trailer, err}
}

func (s *site) stream(ctx context.Context) (r reply) {
	stream, err := s.client.FullDuplexCall(ctx)
	if err != nil {
		return reply{err: err}
	}
	stream.Send(&testpb.StreamingOutputCallRequest{Payload: hello}) // Recv has the status, if this fails
	stream.CloseSend()
	for r.err == nil {
		var response *testpb.StreamingOutputCallResponse
		response, r.err = stream.Recv()
		r.echo += string(response.GetPayload().GetBody())
	}
	if r.err == io.EOF {
		r.err = nil
	}
	r.trailer = stream.Trailer()
	return r
}

// A kind of call is unary or streaming.
type kind struct {
	method string
	call   func(*site, context.Context) reply
}

func eachKind(t *testing.T, test func(*testing.T, kind)) {
	t.Run("unary", func(t *testing.T) { test(t, kind{testpb.TestService_UnaryCall_FullMethodName, (*site).unary}) })
	t.Run("stream", func(t *testing.T) { test(t, kind{testpb.TestService_FullDuplexCall_FullMethodName, (*site).stream}) })
}
