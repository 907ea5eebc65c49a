package engine

import (
	"context"
	"errors"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
	"ibwizard/steps/engine/unfinished"
)

// Undo takes back the last action, or the last one of a step if step is not nil.
func (e *Engine) Undo(ctx context.Context, step steps.Step) (survey.Report, error) {
	var a *action
	err := e.locking(ctx, func() (err error) {
		a, err = e.undo(ctx, step)
		return err
	})
	var outcomes []survey.Outcome
	e.look(ctx)
	if a != nil && ctx.Err() == nil {
		outcome := probeStep(ctx, e.config.Steps, a.step, e.env())
		if e.config.DryRun {
			outcome.Plan = append(append([]string{}, e.owedPreview[a.name]...), a.preview...)
		}
		outcome.Details = append(outcome.Details, a.left...)
		outcomes = append(outcomes, outcome)
	}
	return e.report(e.env(), outcomes), err
}

func (e *Engine) undo(ctx context.Context, step steps.Step) (*action, error) {
	if !e.hosts[0].Root() {
		return nil, steps.Refuse(steps.CodeNeedsRoot, "the undo journal needs root; start ibwizard again with sudo")
	}
	parts, err := e.lastAction(step)
	if err != nil {
		return nil, err
	}
	if len(parts) == 0 {
		e.notice("There is nothing to take back.")
		return nil, nil
	}
	owner, err := Find(e.config.Steps, parts[0].entries[0].Step)
	if err != nil {
		return nil, err
	}
	if name := owner.Describe().Name; step == nil && owner.Describe().UndoByName {
		return nil, steps.Refuse("undo-by-name", "the last change was made by the %s step, which a bare undo leaves alone; "+
			"run `ibwizard undo %[1]s`, or name an earlier step", name)
	}
	a := e.newAction(owner, true)
	e.Forget()
	delete(e.answered, a.name)
	e.ui.Show(Began{a.name})
	return a, e.takeBack(ctx, a, parts)
}

// reversal is one journal entry on its way back.
type reversal struct {
	host   int
	entry  exec.Entry
	action []exec.Entry
	notes  *steps.Notes
	// edited are the files that are left alone. done is true once the step has nothing more to put back.
	edited []string
	done   bool
}

// takeBack undoes every host's part in the same plans, so that one review and one revert cover both ends of a link.
func (e *Engine) takeBack(ctx context.Context, a *action, parts []hostEntries) error {
	var reversals []*reversal
	a.record.Undoes = map[string]int{}
	for _, part := range parts {
		a.record.Undoes[e.machines[part.host].Name()] = part.entries[0].ID
		for _, entry := range part.entries {
			reversals = append(reversals, &reversal{host: part.host, entry: entry, action: part.entries, notes: &steps.Notes{}})
		}
	}
	e.look(ctx)
	var err error
	for more := true; more && (err == nil || a.persists); {
		var failure error
		more, failure = e.round(ctx, a, func(env steps.Env) (exec.Plan, error) { return planReversals(ctx, a.step, env, reversals) })
		err = errors.Join(err, failure)
	}
	e.config.Log.Flush()
	if !steps.Refused(err) || a.applier.Touched {
		e.tellWhatStays(a, reversals)
	}
	// An undo that says "interrupted" gets run again, and must not then go on to the action before.
	if err = errors.Join(err, ctx.Err()); e.config.DryRun {
		return err
	}
	// Oldest first, so that an undo which is cut off here still finds its action on top.
	for _, r := range slices.Backward(reversals) {
		if err == nil {
			r.entry.Undone = true
			err = state.SaveEntry(ctx, e.machines[r.host], r.entry)
		}
	}
	if err == nil {
		unfinished.Close(ctx, e.machines, a.record.ID)
		unfinished.Close(ctx, e.machines, reversals[0].entry.ActionID())
	}
	return err
}

// planReversals gives, for each host, the next plan of its newest entry that still has one.
func planReversals(ctx context.Context, step steps.Step, env steps.Env, reversals []*reversal) (exec.Plan, error) {
	var plan, later exec.Plan
	var planned []int
	for _, r := range steps.Where(reversals, func(r *reversal) bool { return !r.done }) {
		host := env.Hosts[r.host]
		files, edited, err := exec.PlanRestore(host.View, r.entry)
		if err != nil {
			return nil, err
		}
		waitsItsTurn := slices.Contains(planned, r.host)
		if len(files) > 0 || waitsItsTurn {
			afterFiles, _ := planUndo(ctx, step, env, &steps.Notes{}, steps.Undoing{Host: host, Entry: r.entry, Action: r.action}) // an error comes again in its turn
			later = append(later, afterFiles...)
		}
		if waitsItsTurn {
			continue
		}
		own, err := planUndo(ctx, step, env, r.notes, steps.Undoing{Host: host, Entry: r.entry, Action: r.action, Files: files})
		if err != nil {
			return nil, err
		}
		if r.edited, r.done = edited, len(own) == 0; !r.done {
			plan, planned = append(plan, own...), append(planned, r.host)
		}
	}
	return plan.Before(later), nil
}

func planUndo(ctx context.Context, step steps.Step, env steps.Env, notes *steps.Notes, undoing steps.Undoing) (exec.Plan, error) {
	undoer, undoes := step.(steps.Undoer)
	if !undoes {
		return undoing.Files, nil
	}
	env.Notes = notes
	return undoer.Undo(ctx, env, undoing)
}

func (e *Engine) tellWhatStays(a *action, reversals []*reversal) {
	tell := func(format string, args ...any) {
		if line := text.Clean(text.F(format, args...)); !slices.Contains(a.left, line) {
			a.left = append(a.left, line)
			e.notice("%s", line)
		}
	}
	// A timed revert runs on each host by itself.
	oneEndOnly := a.journalled() && len(e.machines) == 1
	for _, r := range reversals {
		host := e.machines[r.host].Name()
		for _, file := range r.edited {
			tell("%s was edited since, so it was left as it is.", text.OnHost(host, file))
		}
		for _, what := range r.entry.Lasting() {
			tell("Not taken back: %s.", text.OnHost(host, what))
		}
		for _, other := range steps.Where(r.entry.Peers, func(string) bool { return oneEndOnly }) {
			tell("That action also changed the other end, on %s, and this undo does not reach it. "+
				"Unless it has been taken back already, run `ibwizard undo %s --peer %[1]s`.", other, a.name)
		}
	}
}

// retract takes back an action whose later plan was refused, since a refusal promises that nothing has changed.
func (e *Engine) retract(ctx context.Context, refused *action) error {
	var journals [][]exec.Entry
	for _, machine := range e.machines {
		journals = append(journals, []exec.Entry{refused.record.Entry(machine.Name())})
	}
	parts := partsOf(journals, refused.record.ID)
	if len(parts) == 0 {
		return nil
	}
	e.notice("The rest of the %s step was refused, so what it has changed is taken back.", refused.name)
	return e.takeBack(ctx, e.newAction(refused.step, true), parts)
}
