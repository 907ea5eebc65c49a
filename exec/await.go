package exec

import (
	"context"
	"sync"
	"time"
)

const (
	pollInterval = 250 * time.Millisecond
	// lateBy is how long an answer that is on its way is still waited for, once its time is up.
	lateBy = time.Second
)

// Await polls until done, for at most limit. A call of done that hangs is left behind.
func (v View) Await(limit time.Duration, done func() bool) bool {
	_, reached := Poll(v, limit, struct{}{}, func(state struct{}, _ time.Duration) (struct{}, bool) { return state, done() })
	return reached
}

// Poll is Await for a caller that needs what was seen last. Each look gets the one before it, and the time that is left.
func Poll[T any](v View, limit time.Duration, seen T, look func(T, time.Duration) (T, bool)) (T, bool) {
	type sight struct {
		seen T
		done bool
	}
	start, slept := v.Now(), time.Duration(0)
	// The clock of a recording stands still, so the sleeps count too.
	timeLeft := func() time.Duration { return max(0, limit-max(slept, v.Now().Sub(start))) }
	for {
		before, left := seen, timeLeft()
		next, inTime := within(left+lateBy, func() sight {
			seen, done := look(before, left)
			return sight{seen, done}
		})
		if !inTime {
			return seen, false
		}
		seen = next.seen
		pause := min(pollInterval, timeLeft())
		if next.done || pause == 0 || !v.Sleep(pause) {
			return seen, next.done
		}
		slept += pause
	}
}

// within stops waiting for work after some real time. Nothing can stop a read that hangs in a driver.
func within[T any](limit time.Duration, work func() T) (value T, inTime bool) {
	var result T
	ended := make(chan *Panic, 1)
	go func() { ended <- Catch(func() { result = work() }) }()
	timer := time.NewTimer(limit)
	defer timer.Stop()
	select {
	case caught := <-ended:
		if caught != nil {
			panic(caught)
		}
		return result, true
	case <-timer.C:
		return value, false
	}
}

type givenUpKey struct{}

// RememberWaits lets the passes of one command tell each other what they have waited for in vain.
func RememberWaits(ctx context.Context) context.Context {
	return context.WithValue(ctx, givenUpKey{}, new(sync.Map))
}

// GivenUp holds what this command has waited for in vain. Without RememberWaits it is always empty.
func (v View) GivenUp() *sync.Map {
	if remembered, found := v.ctx.Value(givenUpKey{}).(*sync.Map); found {
		return remembered
	}
	return new(sync.Map)
}
