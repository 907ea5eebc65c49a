package steps

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/steps/engine/guard"
)

const notKept = "not-kept"

// armRevert covers the whole action, on every host that it touches: a link needs both its ends put back.
func (e *Engine) armRevert(ctx context.Context, a *action, plan exec.Plan) error {
	touched := Where(e.machines, func(machine exec.Machine) bool {
		return a.record.Entry(machine.Name()).ID != 0 || plan.AltersOn(machine.Name())
	})
	for _, machine := range touched {
		revert := guard.Revert{FirstEntry: cmp.Or(a.record.Entry(machine.Name()).ID, state.NextEntryID(exec.NewView(ctx, machine)))}
		switch {
		case machine.Name() == "" && len(touched) > 1:
			revert.Peers = e.given[OptionPeer]
		case machine.Name() != "" && touched[0].Name() == "":
			revert.Host = e.hosts[0].Hostname()
		}
		if err := guard.Arm(ctx, machine, revert); err != nil {
			return err
		}
		e.watchRevert(ctx, machine)
	}
	return nil
}

// watchRevert holds a host's revert while this run is at work, and stops the run should it fire all the same.
func (e *Engine) watchRevert(ctx context.Context, machine exec.Machine) {
	if e.hold != nil && !slices.Contains(e.reverting, machine) {
		e.reverting = append(e.reverting, machine)
		e.hold.Add(ctx, machine)
	}
}

// checkNotReverted keeps a run that has hung on a dead terminal from going on over what was taken back meanwhile.
func (e *Engine) checkNotReverted(ctx context.Context) error {
	for _, machine := range e.reverting {
		if guard.Fired(exec.NewView(ctx, machine)) {
			return Refuse(notKept, "%sthe change was not kept within a minute and has been taken back, so this run stops here", hostPrefix(machine.Name()))
		}
	}
	return nil
}

// heldUI tells the hold when the run waits for the terminal.
type heldUI struct {
	UI
	hold *guard.Hold
}

func (u heldUI) Show(event Event) {
	defer u.hold.OnTerminal()()
	u.UI.Show(event)
}

func (u heldUI) Ask(ctx context.Context, question Question) ([]string, error) {
	defer u.hold.OnTerminal()()
	return u.UI.Ask(ctx, question)
}

func (u heldUI) Approve(ctx context.Context) error {
	defer u.hold.OnTerminal()()
	return u.UI.Approve(ctx)
}

func (u heldUI) Lend(use func() error) error {
	defer u.hold.OnTerminal()()
	return u.UI.Lend(use)
}

// holdReverts lasts for one piece of work under the lock.
func (e *Engine) holdReverts(ctx context.Context) (release func()) {
	ui := e.UI
	e.hold, e.reverting = guard.NewHold(), nil
	e.UI = heldUI{ui, e.hold}
	for _, machine := range e.machines {
		if _, pending := guard.Pending(exec.NewView(ctx, machine)); pending && !e.DryRun {
			e.watchRevert(ctx, machine)
		}
	}
	return func() {
		e.hold.Release()
		e.UI, e.hold, e.reverting = ui, nil, nil
	}
}

// renewReverts gives the user a whole minute from the end of a plan.
func (e *Engine) renewReverts(ctx context.Context) {
	for _, machine := range e.reverting {
		guard.Renew(context.WithoutCancel(ctx), machine)
	}
}

func (e *Engine) revertLeft(ctx context.Context) (left time.Duration, pending bool) {
	left = guard.KeepWithin
	for _, machine := range e.machines {
		if own, waiting := guard.TimeLeft(exec.NewView(ctx, machine)); waiting {
			left, pending = min(left, own), true
		}
	}
	return left, pending
}

// OfferToKeep asks for the second confirmation. That it arrives shows that the connection has survived.
func (e *Engine) OfferToKeep(ctx context.Context) error {
	if e.DryRun || e.Yes || ctx.Err() != nil {
		return nil
	}
	for _, machine := range e.reverting {
		if _, err := exec.NewView(ctx, machine).Self(); err != nil {
			return Refuse(notKept, "the connection to %s was lost, so the change is being taken back at both ends", machine.Name())
		}
	}
	left, pending := e.revertLeft(ctx)
	if !pending {
		return e.checkNotReverted(ctx)
	}
	timed, cancel := context.WithTimeout(ctx, left)
	defer cancel()
	help := text.F("Unless you keep it, it is taken back in %d seconds. `ibwizard keep` does the same from any other login.", int(left.Seconds()))
	if e.Confirm(timed, "The connection is still there. Keep the change?", help) == nil {
		_, err := e.Keep(ctx)
		return errors.Join(err, e.checkNotReverted(ctx))
	}
	if _, pending := e.revertLeft(context.WithoutCancel(ctx)); pending {
		return Refuse(notKept, "the change was not kept, and is being taken back")
	}
	return e.checkNotReverted(ctx)
}

// Keep calls a timed revert off, on the peer too if the change was made there. It reports whether there was one.
func (e *Engine) Keep(ctx context.Context) (kept bool, err error) {
	own, kept, err := e.keepOn(ctx, e.machines[0])
	if own.Host != "" {
		e.notice("The change was made from %s, and waits there too. Run `ibwizard keep` there as well, or that end is taken back.", own.Host)
	}
	if len(e.machines) == 1 && !e.DryRun {
		for _, peer := range own.Peers {
			if err := e.connect(ctx, peer); err != nil {
				e.notice("The change waits on %s too, which was not reached (%v). Run `ibwizard keep` there, or that end is taken back.", peer, err)
			}
		}
	}
	for _, machine := range e.machines[1:] {
		_, waited, peerErr := e.keepOn(ctx, machine)
		kept, err = kept || waited, errors.Join(err, peerErr)
	}
	return kept, err
}

func (e *Engine) keepOn(ctx context.Context, machine exec.Machine) (revert guard.Revert, waited bool, err error) {
	revert, waited = guard.Pending(exec.NewView(ctx, machine))
	switch {
	case !waited:
		return guard.Revert{}, false, nil
	case e.DryRun:
		return revert, true, nil
	}
	return revert, true, guard.Disarm(ctx, machine)
}
