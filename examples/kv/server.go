package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmpnet"
)

const acceptPause = 100 * time.Millisecond

// grace is how long a client has to take its last replies.
var grace = 2 * time.Second

// serve answers requests until ctx is done, and returns when every connection is closed.
func serve(ctx context.Context, listener net.Listener) error {
	rt, err := gmp.New(gmp.Config{})
	if err != nil {
		return errors.Join(err, listener.Close())
	}
	err = rt.Go(func() { accept(ctx, listener) })
	if err == nil {
		<-ctx.Done()
	}
	return errors.Join(err, listener.Close(), rt.Shutdown(context.Background()))
}

func accept(ctx context.Context, listener net.Listener) {
	s := &store{values: map[string]string{}}
	for {
		switch conn, err := listener.Accept(); {
		case err == nil:
			gmp.Go(func() { converse(ctx, conn.(gmpnet.Conn), s) })
		case errors.Is(err, net.ErrClosed):
			return
		default: // out of descriptors, most likely, until a client leaves
			slog.Warn("cannot accept", "err", err)
			gmp.Sleep(acceptPause)
		}
	}
}

func converse(ctx context.Context, conn gmpnet.Conn, s *store) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() {
		conn.SetReadDeadline(time.Now())
		conn.SetWriteDeadline(time.Now().Add(grace))
	})()
	replies := bufio.NewWriter(conn)
	requests := requestReader{in: bufio.NewReader(flushFirst{conn, replies})}
	for {
		words, err := requests.next()
		if malformed, ok := errors.AsType[protocolError](err); ok {
			conn.SetDeadline(time.Now().Add(grace))
			writeError(replies, "Protocol error: "+string(malformed))
			replies.Flush()
			// Closing with input unread would reset the connection, and lose the reply.
			conn.CloseWrite()
			io.Copy(io.Discard, conn)
		}
		if err != nil {
			return
		}
		if len(words) > 0 {
			s.execute(words, replies)
		}
	}
}

// flushFirst sends the replies so far before it waits for more requests, so a
// pipeline is answered with one write.
type flushFirst struct {
	conn    net.Conn
	replies *bufio.Writer
}

func (f flushFirst) Read(p []byte) (int, error) {
	if err := f.replies.Flush(); err != nil {
		return 0, err
	}
	return f.conn.Read(p)
}
