package engine

import (
	"cmp"
	"context"
	"errors"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/guard"
)

// armRevert covers the whole action, on every host that it touches: a link needs both its ends put back.
func (e *Engine) armRevert(ctx context.Context, a *action, plan exec.Plan) error {
	touched := steps.Where(e.machines, func(machine exec.Machine) bool {
		return a.record.Entry(machine.Name()).ID != 0 || plan.AltersOn(machine.Name())
	})
	for _, machine := range touched {
		revert := guard.Revert{FirstEntry: cmp.Or(a.record.Entry(machine.Name()).ID, state.NextEntryID(exec.NewView(ctx, machine)))}
		switch {
		case machine.Name() == "" && len(touched) > 1:
			revert.Peers = steps.Peer.All(e.given)
		case machine.Name() != "" && touched[0].Name() == "":
			revert.Host = e.hosts[0].Hostname()
		}
		if err := guard.Arm(ctx, machine, revert); err != nil {
			return err
		}
		e.hold.Add(ctx, machine)
	}
	return nil
}

// holdWaitingReverts keeps a revert from an earlier run from firing under this one's work.
func (e *Engine) holdWaitingReverts(ctx context.Context) {
	for _, machine := range e.machines {
		if _, pending := guard.Pending(exec.NewView(ctx, machine)); pending && !e.config.DryRun {
			e.hold.Add(ctx, machine)
		}
	}
}

var takenBackIn = text.Plural(
	"Unless you keep it, it is taken back in %d second. `ibwizard keep` does the same from any other login.",
	"Unless you keep it, it is taken back in %d seconds. `ibwizard keep` does the same from any other login.")

// OfferToKeep asks for the second confirmation. That it arrives shows that the connection has survived.
func (e *Engine) OfferToKeep(ctx context.Context) error {
	if !e.asksUser() || ctx.Err() != nil {
		return nil
	}
	if err := e.hold.CheckConnections(ctx); err != nil {
		return err
	}
	left, pending := guard.Soonest(ctx, e.machines)
	if !pending {
		return e.hold.Check(ctx)
	}
	timed, cancel := context.WithTimeout(ctx, left)
	defer cancel()
	if e.Confirm(timed, text.T("This connection is still there. Keep the change?"), takenBackIn.F(int(left.Seconds()))) == nil {
		_, err := e.Keep(ctx)
		return errors.Join(err, e.hold.Check(ctx))
	}
	if _, pending := guard.Soonest(context.WithoutCancel(ctx), e.machines); pending {
		return steps.Refuse(guard.NotKept, "the change was not kept, and is being taken back")
	}
	return e.hold.Check(ctx)
}

// Keep calls a timed revert off, on the peer too if the change was made there. It reports whether there was one.
func (e *Engine) Keep(ctx context.Context) (kept bool, err error) {
	own, kept, err := e.keepOn(ctx, e.machines[0])
	if own.Host != "" {
		e.notice("The change was made from %s, and waits there too. Run `ibwizard keep` there as well, or that end is taken back.", own.Host)
	}
	if len(e.machines) == 1 && !e.config.DryRun {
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
	case e.config.DryRun:
		return revert, true, nil
	}
	return revert, true, guard.Disarm(ctx, machine)
}
