package steps

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"sync"
	"time"

	"ibwizard/exec"
)

// RevertCommand is the hidden command that a timed revert runs.
const RevertCommand = "__revert"

// KeepWithin is how long the user has to confirm a change that may have cut the connection.
const KeepWithin = time.Minute

const revertFile = "revert.json"

// pendingRevert is stored on the host at risk. The file's age is its clock, so two hosts need not agree on the time.
type pendingRevert struct {
	FirstEntry int    `json:"first_entry"`
	BootID     string `json:"boot_id"`
}

func loadRevert(view exec.View) (pendingRevert, bool) {
	revert, err := exec.Load[pendingRevert](view, revertFile)
	return revert, err == nil && revert.BootID == view.BootID()
}

func revertPending(view exec.View) (left time.Duration, pending bool) {
	if _, pending := loadRevert(view); !pending {
		return 0, false
	}
	info, err := view.Info(path.Join(exec.StateDir, revertFile))
	return KeepWithin - info.Age, err == nil
}

// armRevert starts the job that will take back all from here on, before anything is cut.
func (e *Engine) armRevert(ctx context.Context, hosts []string) error {
	for _, machine := range e.machines {
		if !slices.Contains(hosts, machine.Name()) {
			continue
		}
		view := exec.NewView(ctx, machine)
		revert, pending := loadRevert(view)
		if !pending {
			revert = pendingRevert{FirstEntry: exec.NextEntryID(view), BootID: view.BootID()}
		}
		if err := exec.Save(ctx, machine, revertFile, revert, 0o644); err != nil {
			return err
		}
		job := exec.Job{Name: "revert", Title: "a timed revert", Command: exec.Run(exec.ThisProgram, RevertCommand)}
		if err := machine.Apply(ctx, job, exec.Discard).Failed(); err != nil {
			return errors.Join(err, exec.Forget(ctx, machine, revertFile))
		}
	}
	return nil
}

// holdRevert keeps the minute from starting while a plan runs, so that nothing is taken back under it.
func (e *Engine) holdRevert(ctx context.Context) (release func()) {
	// A plan that takes longer is stuck, writing to a dead terminal.
	const longestHold = 10 * time.Minute
	ctx = context.WithoutCancel(ctx)
	restart := func() {
		for _, machine := range e.machines {
			if revert, pending := loadRevert(exec.NewView(ctx, machine)); pending {
				_ = exec.Save(ctx, machine, revertFile, revert, 0o644) // then it reverts a little sooner
			}
		}
	}
	holding, stop := context.WithTimeout(ctx, longestHold)
	var holder sync.WaitGroup
	holder.Go(func() {
		for (exec.WallClock{}).Sleep(holding, KeepWithin/4) {
			restart()
		}
	})
	return func() {
		stop()
		holder.Wait()
		restart()
	}
}

func (e *Engine) revertLeft(ctx context.Context) (left time.Duration, pending bool) {
	left = KeepWithin
	for _, host := range e.newHosts(ctx) {
		if own, waiting := revertPending(host.View); waiting {
			left, pending = min(left, own), true
		}
	}
	return left, pending
}

// OfferToKeep asks for the second confirmation. That it arrives shows that the connection has survived.
func (e *Engine) OfferToKeep(ctx context.Context) error {
	left, pending := e.revertLeft(ctx)
	if !pending || e.DryRun || e.Yes || e.locked || ctx.Err() != nil {
		return nil
	}
	timed, cancel := context.WithTimeout(ctx, left)
	defer cancel()
	help := fmt.Sprintf("Unless you keep it, it is taken back in %d seconds. `ibwizard keep` does the same from any other login.", int(left.Seconds()))
	if err := e.Confirm(timed, "The connection is still there. Keep the change?", help); err != nil {
		if _, pending := e.revertLeft(ctx); pending {
			return Refuse("not-kept", "the change was not kept, and is being taken back")
		}
		return nil
	}
	_, err := e.Keep(ctx)
	return err
}

// Keep calls a timed revert off. It reports whether there was one.
func (e *Engine) Keep(ctx context.Context) (kept bool, err error) {
	for _, machine := range e.machines {
		if _, pending := revertPending(exec.NewView(ctx, machine)); pending {
			kept = true
			if !e.DryRun {
				err = errors.Join(err, exec.Forget(ctx, machine, revertFile))
			}
		}
	}
	return kept, err
}

// Revert is the detached job: it waits out the minute, then undoes every change since it was armed.
func (e *Engine) Revert(ctx context.Context) error {
	machine := e.machines[0]
	view := exec.NewView(ctx, machine).Live()
	for overdue := time.Duration(0); ; {
		left, pending := revertPending(view)
		if !pending {
			return nil
		}
		if left <= 0 {
			// A run at work keeps the minute from passing, so one that holds the lock now hangs on a dead connection.
			if unlock, err := e.lock(ctx); err == nil {
				defer unlock()
				break
			}
			if overdue += time.Second; overdue > 5*time.Second {
				e.locked = true
				break
			}
		}
		if !view.Sleep(time.Second) {
			return ctx.Err()
		}
	}
	revert, _ := loadRevert(view)
	problems := exec.Forget(ctx, machine, revertFile)
	e.Log.Line("# the change was not kept within a minute")
	entries, _ := exec.Journal(view) // what is damaged cannot be put back
	for _, entry := range entries {
		if step, err := Find(e.Steps, entry.Step); err == nil && entry.ID >= revert.FirstEntry && !entry.Undone && !step.Describe().UndoByName {
			problems = errors.Join(problems, e.undoEntry(ctx, step, placedEntry{entry, 0}, false))
			// What an undo took back is in force again.
			if i := slices.IndexFunc(entries, func(other exec.Entry) bool { return other.ID == entry.Undoes }); i >= 0 {
				entries[i].Undone = false
				problems = errors.Join(problems, exec.SaveEntry(ctx, machine, entries[i]))
			}
		}
	}
	return problems
}
