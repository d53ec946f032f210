package engine

import (
	"iter"
	"runtime"
)

// A seat is one iter.Pull, seen for what it is in the runtime: a place that
// always holds exactly one sleeping goroutine, where next and yield both mean
// "trade places with the sleeper". Package iter checks that the two alternate,
// but not who calls them. So a stack reaches its successor in one switch, by
// taking its seat, and sleeps in a different seat every time.
type seat struct {
	trade   [2]Switch // next and yield
	turn    uint8
	sleeper *Stack
}

func (s *Stack) startCoroutine(body Body) {
	home := &seat{sleeper: s}
	s.seat, s.home = home, home
	next, _ := iter.Pull(func(yield func(struct{}) bool) {
		s.home.trade[1] = yieldAsSwitch(yield)
		s.self.bind()
		body.Serve()
	})
	home.trade[0] = nextAsSwitch(next)
}

// sit returns the Switch that puts s in st and wakes the sleeper there.
func (s *Stack) sit(st *seat) Switch {
	s.seat, st.sleeper = st, s
	st.turn++
	return st.trade[(st.turn+1)%2]
}

// doom is the hop of a stack that is to end. Sharing the field saves Arrive a test.
var doom = new(seat)

// Doom makes s, which is Asleep, call Goexit from its next Arrive.
func (s *Stack) Doom() { s.hop = doom }

func (s *Stack) moveOver() {
	for s.hop != nil {
		st := s.hop
		if s.hop = nil; st == doom {
			s.from.Publish(1)
			runtime.Goexit()
		}
		s.sit(st)()
	}
}

// A Retirement ends the goroutines of idle Coroutines.
//
// A coroutine that ends wakes whoever sits in the seat that it was born in,
// which by now may be any stack. So that bystander is borrowed, moved to the
// seat that the retiring stack leaves, and given back, none the wiser.
type Retirement struct {
	retiring []*Stack
	borrowed []*Stack
}

// Add includes s, if both it and its bystander are asleep. It must exclude
// every SwitchTo. The stacks that it borrows are not Asleep until Run returns.
func (r *Retirement) Add(s *Stack) bool {
	if !r.borrow(s) || !r.borrow(s.home.sleeper) {
		return false
	}
	r.retiring = append(r.retiring, s)
	return true
}

func (r *Retirement) borrow(s *Stack) bool {
	if !s.borrowed && s.Asleep() {
		s.asleep.Publish(0)
		s.borrowed = true
		r.borrowed = append(r.borrowed, s)
	}
	return s.borrowed
}

// Run wakes each added stack, whose body must then end, and waits until it has.
// Only one Retirement may be under way among stacks that switch to each other.
func (r *Retirement) Run() {
	done := make(chan struct{})
	left := r.retiring
	for len(left) > 0 {
		// If a body ends by Goexit, iter.Pull repeats that in the goroutine
		// that it wakes, so that one must be expendable.
		go func() {
			defer func() { done <- struct{}{} }()
			for len(left) > 0 {
				s := left[0]
				left = left[1:]
				s.retire()
			}
		}()
		<-done
	}
	for _, s := range r.borrowed {
		s.borrowed = false
		s.asleep.Publish(1)
	}
}

func (s *Stack) retire() {
	var usher Stack
	s.Stay()
	if left := s.seat; left != s.home {
		// The usher wakes s, s displaces the bystander, and it wakes the usher.
		s.hop, s.home.sleeper.hop = s.home, left
		usher.sit(left)()
	}
	usher.sit(s.home)()
}
