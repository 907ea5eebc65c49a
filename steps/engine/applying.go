package engine

import (
	"context"
	"errors"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/guard"
	"ibwizard/steps/engine/unfinished"
)

// execute runs an approved plan inside all that makes it safe to cut off.
func (e *Engine) execute(ctx context.Context, a *action, plan exec.Plan, risky bool) error {
	if err := e.hold.Check(ctx); err != nil {
		return err
	}
	journalled := a.journalled() && plan.Alters()
	if _, pending := guard.Soonest(ctx, e.machines); journalled && (risky || pending) {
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
	case steps.ErrorCode(err) == guard.NotKept:
		return err
	case journalled && (err != nil || ctx.Err() != nil):
		e.finishAtOnce(context.WithoutCancel(ctx), a)
	case journalled:
		unfinished.Settle(ctx, e.machines, a.record.ID, false)
	}
	e.hold.Renew(ctx)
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
	if pair, ok := change.Op.(interface{ Lines() []string }); ok {
		panes = pair.Lines()
	}
	e.config.Log.Line("# " + a.name + ": " + change.Title)
	e.config.Log.Line("$ " + change.Shell())
	e.config.Log.Flush()
	e.ui.Show(Started{index, change, panes})
	// A dead terminal can hold that line up for longer than a revert waits.
	if err := e.hold.Check(ctx); err != nil {
		return err
	}
	touched := a.applier.Touched
	err := a.applier.Apply(ctx, change)
	e.changed = e.changed || a.applier.Touched
	e.ui.Show(Finished{index, err})
	if steps.Refused(err) && touched {
		err = text.Errorf("%v", err) // a refusal promises that nothing has changed
	}
	if err != nil {
		return text.ErrorOn(change.Host, text.Errorf("%s: %w", change.Title, err))
	}
	if !change.Passive {
		e.changes = append(e.changes, text.Clean(text.OnHost(change.Host, change.Title)))
	}
	return nil
}

func (e *Engine) print(pane int, line exec.Line) {
	if !line.Partial {
		e.config.Log.Line(line.Text)
	}
	e.ui.Show(Printed{pane, line})
}
