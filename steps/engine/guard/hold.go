package guard

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
)

const holdInterval = 5 * time.Second

// Renew starts a waiting revert's minute again.
func Renew(ctx context.Context, machine exec.Machine) {
	if _, pending := Pending(exec.NewView(ctx, machine)); pending {
		_ = state.Save(ctx, machine, holdFile, struct{}{}, 0o644) // then it reverts a little sooner
	}
}

// Hold keeps the minute from passing while a run is at work, however long that takes.
// It lets go while the run waits for the terminal, since that is how a cut connection shows.
type Hold struct {
	// Interval is the time between two renewals.
	Interval time.Duration

	waiting, answered atomic.Int64
	stop              []context.CancelFunc
	holders           sync.WaitGroup
}

// NewHold holds no host yet.
func NewHold() *Hold { return &Hold{Interval: holdInterval} }

// Add holds one more host. Each has a goroutine of its own, so that a lost peer does not stall the others.
func (h *Hold) Add(ctx context.Context, machine exec.Machine) {
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	h.stop = append(h.stop, stop)
	h.holders.Go(func() {
		for before := h.answered.Load(); (exec.WallClock{}).Sleep(ctx, h.Interval); {
			now := h.answered.Load()
			if stalled := h.waiting.Load() > 0 && now == before; !stalled {
				Renew(ctx, machine)
			}
			before = now
		}
	})
}

// OnTerminal brackets a write to the terminal, or a question on it.
func (h *Hold) OnTerminal() (done func()) {
	h.waiting.Add(1)
	return func() {
		h.waiting.Add(-1)
		h.answered.Add(1)
	}
}

// Release ends the hold on every host.
func (h *Hold) Release() {
	for _, stop := range h.stop {
		stop()
	}
	h.holders.Wait()
}
