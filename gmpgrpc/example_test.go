package gmpgrpc_test

import (
	"context"
	"fmt"
	"log"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/health"
	healthpb "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmpgrpc"
)

func Example() {
	api, err := gmp.Default().NewGroup(gmp.GroupConfig{
		Name:          "api",
		Preempt:       true,        // handlers call libraries, which never checkpoint
		MaxQueueDelay: time.Second, // refuse a call that would wait longer
	})
	if err != nil {
		log.Fatal(err)
	}
	groups := gmpgrpc.Config{Pick: func(context.Context, string) *gmp.Group { return api }}
	server := grpc.NewServer(
		grpc.ChainUnaryInterceptor(groups.UnaryInterceptor()),
		grpc.ChainStreamInterceptor(groups.StreamInterceptor()),
	)
	healthpb.RegisterHealthServer(server, health.NewServer()) // stands for your own service

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		log.Fatal(err)
	}
	go server.Serve(listener)
	defer server.Stop()
	conn, err := grpc.NewClient(listener.Addr().String(), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		log.Fatal(err)
	}
	defer conn.Close()

	call := func() {
		_, err := healthpb.NewHealthClient(conn).Check(context.Background(), &healthpb.HealthCheckRequest{})
		fmt.Println(status.Code(err))
	}
	call()
	api.Close()
	call()
	// Output:
	// OK
	// Unavailable
}
