package guard

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/steps"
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
	machines          []exec.Machine
	stop              []context.CancelFunc
	holders           sync.WaitGroup
}

// NewHold holds no host yet.
func NewHold() *Hold { return &Hold{Interval: holdInterval} }

// Add holds one more host. Each has a goroutine of its own, so that a lost peer does not stall the others.
func (h *Hold) Add(ctx context.Context, machine exec.Machine) {
	if slices.Contains(h.machines, machine) {
		return
	}
	h.machines = append(h.machines, machine)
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

// Renew gives the user a whole minute from now, on every host that is held.
func (h *Hold) Renew(ctx context.Context) {
	for _, machine := range h.machines {
		Renew(context.WithoutCancel(ctx), machine)
	}
}

// NotKept is the code of the refusal to go on with a change that was not kept.
const NotKept = "not-kept"

// Check keeps a run that has hung on a dead terminal from going on over what was taken back meanwhile.
func (h *Hold) Check(ctx context.Context) error {
	for _, machine := range h.machines {
		if Fired(exec.NewView(ctx, machine)) {
			return text.ErrorOn(machine.Name(),
				steps.Refuse(NotKept, "the change was not kept within a minute and has been taken back, so this run stops here"))
		}
	}
	return nil
}

// CheckConnections refuses to keep a change that has cut a held host off.
func (h *Hold) CheckConnections(ctx context.Context) error {
	for _, machine := range h.machines {
		if _, err := exec.NewView(ctx, machine).Self(); err != nil {
			return steps.Refuse(NotKept, "the connection to %s was lost, so the change is being taken back at both ends", machine.Name())
		}
	}
	return nil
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
	h.machines, h.stop = nil, nil
}
