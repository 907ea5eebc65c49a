package engine

import (
	"context"
	"errors"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/steps"
	"ibwizard/steps/engine/guard"
)

// Revert is the detached job: it waits out the minute, then undoes every change since it was armed.
func (e *Engine) Revert(ctx context.Context) error {
	machine := e.machines[0]
	view := exec.NewView(ctx, machine).Live()
	if !guard.AwaitDue(view) {
		return ctx.Err()
	}
	// A run at work keeps the minute from passing, so one that holds the lock now hangs on a dead connection.
	const lockPatience = 5 * time.Second
	unlock := func() {}
	view.Await(lockPatience, func() bool {
		release, err := e.lock(ctx)
		if err == nil {
			unlock = release
		}
		return err == nil
	})
	defer unlock()
	revert, pending := guard.Pending(view)
	if !pending {
		return nil
	}
	problems := guard.Fire(ctx, machine, revert)
	e.config.Log.Line("# the change was not kept within a minute")
	entries, _ := state.Journal(view) // what is damaged cannot be put back
	for _, entry := range toRevert(entries, revert.FirstEntry) {
		problems = errors.Join(problems, e.revertEntry(ctx, entry, entries))
	}
	return problems
}

// toRevert lists the entries from the first on that are in force, newest first.
func toRevert(entries []exec.Entry, first int) []exec.Entry {
	// An action and its undo cancel out. Taking both back would only cut the link twice more.
	cancelsOut := func(undo exec.Entry) bool {
		return undo.Undoes >= first && slices.ContainsFunc(entries, func(e exec.Entry) bool { return e.ID == undo.Undoes && e.Undone })
	}
	return steps.Where(entries, func(entry exec.Entry) bool { return entry.ID >= first && !entry.Undone && !cancelsOut(entry) })
}

func (e *Engine) revertEntry(ctx context.Context, entry exec.Entry, journal []exec.Entry) error {
	step, err := Find(e.config.Steps, entry.Step)
	if err != nil || step.Describe().UndoByName {
		return nil
	}
	a := e.newAction(step, false)
	// Nobody can log in to try again, so one failed change must not keep the others from running.
	a.persists = true
	problems := e.takeBack(ctx, a, []hostEntries{{entries: []exec.Entry{entry}}})

	// What an undo took back is in force again.
	i := slices.IndexFunc(journal, func(other exec.Entry) bool { return other.ID == entry.Undoes })
	if i < 0 {
		return problems
	}
	for _, restored := range exec.OfAction(journal, journal[i].ActionID()) {
		restored.Undone = false
		problems = errors.Join(problems, state.SaveEntry(ctx, e.machines[0], restored))
	}
	return problems
}
