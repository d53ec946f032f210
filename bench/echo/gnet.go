package main

import (
	"net"
	"os"
	"runtime"

	"github.com/panjf2000/gnet/v2"
	"go.uber.org/zap"

	"github.com/gmp/gmp/internal/bench/echo"
)

type gnetEcho struct {
	gnet.BuiltinEventEngine
	booted chan gnet.Engine
}

func (g *gnetEcho) OnBoot(engine gnet.Engine) gnet.Action {
	g.booted <- engine
	return gnet.None
}

func (*gnetEcho) OnTraffic(c gnet.Conn) gnet.Action {
	request, _ := c.Next(-1) // which cannot fail, and copies nothing
	if _, err := c.Write(request); err != nil {
		return gnet.Close
	}
	return gnet.None
}

func startGnet() (echo.Started, error) {
	silent := zap.NewNop().Sugar() // it would log to standard output
	g, failed := &gnetEcho{booted: make(chan gnet.Engine)}, make(chan error)
	go func() {
		failed <- gnet.Run(g, "tcp://"+echo.Loopback, gnet.WithNumEventLoop(runtime.GOMAXPROCS(0)), gnet.WithLogger(silent))
	}()
	select {
	case err := <-failed:
		return echo.Started{}, err
	case engine := <-g.booted:
		port, err := portOf(engine)
		return echo.Started{Port: port}, err
	}
}

func portOf(engine gnet.Engine) (int, error) {
	fd, err := engine.Dup()
	if err != nil {
		return 0, err
	}
	file := os.NewFile(uintptr(fd), "listener")
	defer file.Close()
	l, err := net.FileListener(file)
	if err != nil {
		return 0, err
	}
	defer l.Close()
	return l.Addr().(*net.TCPAddr).Port, nil
}
