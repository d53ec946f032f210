package facade

// GmpSend is gmp.Send.
func GmpSend[T any](c chan<- T, v T) { To(c).Send(v) }

// GmpRecv is gmp.Recv.
func GmpRecv[T any](c <-chan T) (T, bool) { return FromAny(c).RecvOK() }
