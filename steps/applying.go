package steps

import (
	"cmp"
	"context"
	"errors"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// execute runs an approved plan inside all that makes it safe to cut off.
func (e *Engine) execute(ctx context.Context, a *action, plan exec.Plan, risky bool) error {
	if err := e.checkNotReverted(ctx); err != nil {
		return err
	}
	journalled := a.journalled() && plan.Alters()
	if _, pending := e.revertLeft(ctx); journalled && (risky || pending) {
		if err := e.armRevert(ctx, a, plan); err != nil {
			return text.Errorf("cannot arm the timed revert, so this plan did not run: %w", err)
		}
	}
	if journalled {
		if err := e.markUnfinished(ctx, a, plan); err != nil {
			return text.Errorf("cannot write the undo journal, so this plan did not run: %w", err)
		}
	}
	err := e.apply(ctx, a, plan)
	switch {
	case ErrorCode(err) == notKept:
		return err
	case journalled && (err != nil || ctx.Err() != nil):
		e.finishAtOnce(context.WithoutCancel(ctx), a)
	case journalled:
		e.settleDebts(ctx, a.record.ID)
	}
	e.renewReverts(ctx)
	if risky {
		return errors.Join(err, e.OfferToKeep(ctx))
	}
	return err
}

// apply runs a plan's changes. Once one has taken something down, no signal stops the rest.
func (e *Engine) apply(ctx context.Context, a *action, plan exec.Plan) error {
	a.applier.Machines, a.record.Names = e.machines, e.hostNames()
	running := ctx
	var problems error
	for i, change := range plan {
		if err := running.Err(); err != nil {
			return err
		}
		if change.TakesDown() {
			running = context.WithoutCancel(ctx)
		}
		if ctx.Err() != nil && i == len(plan)-1 {
			change.Until = nil // the user has stopped waiting
		}
		if problems = errors.Join(problems, e.applyChange(running, a, i, change)); problems != nil && !a.persists {
			return problems
		}
	}
	return problems
}

func (e *Engine) applyChange(ctx context.Context, a *action, index int, change exec.Change) error {
	panes := []string{change.Shell()}
	if pair, ok := change.Op.(exec.Pair); ok {
		panes = pair.Lines()
	}
	e.Log.Line("# " + a.name + ": " + change.Title)
	e.Log.Line("$ " + change.Shell())
	e.Log.Flush()
	e.UI.Show(Started{index, change, panes})
	// A dead terminal can hold that line up for longer than a revert waits.
	if err := e.checkNotReverted(ctx); err != nil {
		return err
	}
	touched := a.applier.Touched
	err := a.applier.Apply(ctx, change)
	e.changed = e.changed || a.applier.Touched
	e.UI.Show(Finished{index, err})
	if Refused(err) && touched {
		err = errors.New(err.Error()) // a refusal promises that nothing has changed
	}
	if err != nil {
		return text.Errorf("%s%s: %w", hostPrefix(change.Host), change.Title, err)
	}
	if !change.Passive {
		e.changes = append(e.changes, text.Clean(hostPrefix(change.Host)+change.Title))
	}
	return nil
}

// hostNames says what each host is called in the other's journal.
func (e *Engine) hostNames() map[string]string {
	names := map[string]string{"": e.hosts[0].Hostname()}
	for _, machine := range e.machines[1:] {
		names[machine.Name()] = cmp.Or(e.given.Value(OptionPeer), machine.Name())
	}
	return names
}

func (e *Engine) print(pane int, line exec.Line) {
	if !line.Partial {
		e.Log.Line(line.Text)
	}
	e.UI.Show(Printed{pane, line})
}
