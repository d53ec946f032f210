package tb

import "context"

func (c *Common) Cleanup(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cleanups = append(c.cleanups, f)
}

func (c *Common) Context() context.Context {
	c.mu.Lock()
	first := c.ctx == nil
	if first {
		c.ctx, c.cancel = c.host().NewContext()
	}
	late := first && c.returned
	c.mu.Unlock()
	if late {
		c.cancel()
	}
	return c.ctx
}

// RunCleanups cancels the test's Context and then calls its cleanups, the last first. It
// goes on to the next however each one ends.
func RunCleanups(c *Common) {
	next, ok := c.takeCleanup()
	if ok {
		defer RunCleanups(c)
		next()
	}
}

func (c *Common) takeCleanup() (next func(), ok bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	first := !c.returned
	c.returned = true
	if first && c.cancel != nil {
		return c.cancel, true
	}
	last := len(c.cleanups) - 1
	if last < 0 {
		return nil, false
	}
	next, c.cleanups = c.cleanups[last], c.cleanups[:last]
	return next, true
}
