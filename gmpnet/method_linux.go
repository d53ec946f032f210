package gmpnet

// polled makes its own system calls, and waits in the scheduler's poller.
var polled = method{conn: pollConn, listener: pollListener}

var best = polled
