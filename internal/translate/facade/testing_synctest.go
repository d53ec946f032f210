package facade

import (
	"errors"

	"github.com/gmp/gmp/internal/sim/stage"
)

// SynctestRun is Run of internal/synctest, which testing/synctest calls.
func SynctestRun(f func()) {
	s := currentStage()
	switch {
	case s == nil:
		panic("gmp: synctest needs virtual time, which a process that a test has started does not have")
	case bufferedTimers():
		panic("synctest.Run not supported with asynctimerchan!=0")
	case s.Current().Bubble != nil:
		panic("synctest.Run called from within a synctest bubble")
	}
	if deadlock := s.RunBubble(f); deadlock != "" {
		panic(errors.New(deadlock))
	}
}

// SynctestWait is its Wait.
func SynctestWait() {
	if currentBubble() == nil {
		panic("goroutine is not in a bubble")
	}
	if !currentStage().WaitForBubble() {
		panic("wait already in progress")
	}
}

func currentBubble() *stage.Bubble {
	if s := currentStage(); s != nil {
		return s.Current().Bubble
	}
	return nil
}

// checkBubble ends the run, as Go would, if the caller uses what another bubble has made.
func checkBubble(madeIn *stage.Bubble, misuse string) {
	if madeIn != nil && currentStage() != nil && madeIn != currentBubble() {
		Worker.Crash("fatal error: " + misuse + " from outside bubble")
	}
}
