package gmp

import "sync/atomic"

// NewWithClock is New for a runtime whose time is whatever clock holds.
func NewWithClock(config Config, clock *atomic.Int64) (*Runtime, error) {
	cfg, err := config.resolve()
	if err != nil {
		return nil, err
	}
	cfg.HeldClock = clock
	return start(cfg)
}
