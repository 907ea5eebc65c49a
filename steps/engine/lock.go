package engine

import (
	"context"
	"errors"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/steps"
)

// lock takes every host's lock, unless an enclosing call has.
func (e *Engine) lock(ctx context.Context) (unlock func(), err error) {
	if e.locked || e.config.DryRun {
		return func() {}, nil
	}
	unlock = func() {
		for _, machine := range e.machines {
			machine.Apply(context.WithoutCancel(ctx), exec.Lock{Path: state.LockPath, Release: true}, exec.Discard)
		}
		e.locked = false
	}
	if err := takeLocks(ctx, e.machines); err != nil {
		unlock()
		return nil, err
	}
	e.locked = true
	return unlock, nil
}

func takeLocks(ctx context.Context, machines []exec.Machine) error {
	for _, machine := range machines {
		if !exec.NewView(ctx, machine).Root() {
			continue // it can change nothing
		}
		err := machine.Apply(ctx, exec.Lock{Path: state.LockPath}, exec.Discard).Failed()
		if errors.Is(err, exec.ErrBusy) {
			return text.ErrorOn(machine.Name(), steps.Refuse("busy", "%v; wait for it to end (`ibwizard status` works meanwhile)", err))
		}
		if err != nil {
			return text.ErrorOn(machine.Name(), steps.Refuse("no-lock", "cannot take the lock, so nothing was changed: %v", err))
		}
	}
	return nil
}

// Exclusive returns the job, such as a burn, that bars changes and reboots now.
func (e *Engine) Exclusive(ctx context.Context) (state.JobRecord, bool) {
	for _, host := range e.newHosts(ctx) {
		if record, running := state.ExclusiveJob(host.View); running {
			return record, true
		}
	}
	return state.JobRecord{}, false
}

// locking does some work under the lock, on a fresh look, after it has finished what an earlier run left half done.
func (e *Engine) locking(ctx context.Context, work func() error) error {
	unlock, err := e.lock(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	e.acting = true
	e.rememberPeer(ctx)
	defer e.hold.Release()
	e.holdWaitingReverts(ctx)
	// A change that is still waiting would be taken back under the questions to come.
	if err := e.OfferToKeep(ctx); err != nil {
		return err
	}
	e.look(ctx)
	e.owedPreview = map[string][]string{}
	e.finishEarlier(ctx)
	return work()
}
