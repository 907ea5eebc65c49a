package exec

import (
	"context"
	"time"
)

// Clock lets simulated and recorded machines wait at their own pace.
type Clock interface {
	Now() time.Time
	// Sleep returns false if the context ended first.
	Sleep(context.Context, time.Duration) bool
}

// WallClock is real time.
type WallClock struct{}

// Now implements Clock.
func (WallClock) Now() time.Time { return time.Now() }

// Sleep implements Clock.
func (WallClock) Sleep(ctx context.Context, d time.Duration) bool {
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-ctx.Done():
		return false
	case <-timer.C:
		return true
	}
}
