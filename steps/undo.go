package steps

import (
	"context"
	"errors"
	"slices"

	"ibwizard/exec"
)

// placedEntry is a journal entry and the index of its host.
type placedEntry struct {
	exec.Entry
	host int
}

// Undo takes back the last action, or the last one of a step if step is not nil.
func (e *Engine) Undo(ctx context.Context, step Step) (Report, error) {
	var entries []placedEntry
	err := e.locking(ctx, func() (err error) {
		entries, err = e.undo(ctx, step)
		return err
	})
	var outcomes []Outcome
	e.look(ctx)
	if len(entries) > 0 && ctx.Err() == nil {
		if owner, findErr := Find(e.Steps, entries[0].Step); findErr == nil {
			outcome := e.probe(ctx, owner, e.env())
			outcome.Plan = e.held[outcome.Name].Plan
			outcomes = append(outcomes, outcome)
		}
	}
	return e.report(e.env(), outcomes), err
}

func (e *Engine) undo(ctx context.Context, step Step) ([]placedEntry, error) {
	if !e.hosts[0].Root() {
		return nil, NeedsRoot("the undo journal")
	}
	entries, err := e.lastAction(step)
	if err != nil {
		return nil, err
	}
	if len(entries) == 0 {
		e.notice("There is nothing to take back.")
		return nil, nil
	}
	owner, err := Find(e.Steps, entries[0].Step)
	if err != nil {
		return nil, err
	}
	if name := owner.Describe().Name; step == nil && owner.Describe().UndoByName {
		return nil, Refuse("undo-by-name", "the last change was made by the %s step, which a bare undo leaves alone; "+
			"run `ibwizard undo %[1]s`, or name an earlier step", name)
	}
	for _, entry := range entries {
		if err := e.undoEntry(ctx, owner, entry, true); err != nil {
			return entries, err
		}
	}
	return entries, nil
}

// lastAction returns the newest entry, with its twin on the other host if the action touched both.
func (e *Engine) lastAction(step Step) ([]placedEntry, error) {
	var newest []placedEntry
	for i, host := range e.hosts {
		entries, damage := exec.Journal(host.View)
		entries = Where(entries, func(entry exec.Entry) bool {
			return !entry.Undone && entry.Undoes == 0 && (step == nil || entry.Step == step.Describe().Name)
		})
		// Going past a damaged entry could take back something other than what the user means.
		if damage != nil && (len(entries) == 0 || (step == nil && exec.DamagedAfter(host.View, entries[0].ID))) {
			return nil, Refuse("state-damaged", "%v; move it away, or name the step to undo", damage)
		}
		if damage != nil {
			e.notice("%v", damage)
		}
		if len(entries) > 0 {
			newest = append(newest, placedEntry{entries[0], i})
		}
	}
	// The peer goes first: a change to this host may cut the way there.
	slices.Reverse(newest)
	return Where(newest, func(entry placedEntry) bool {
		return !slices.ContainsFunc(newest, func(other placedEntry) bool { return other.Time.After(entry.Time) })
	}), nil
}

func (e *Engine) undoEntry(ctx context.Context, step Step, entry placedEntry, revertible bool) error {
	a := e.newAction(step, revertible)
	a.applier.Undoes = entry.ID
	var edited []string
	makePlan := func(env Env) (plan exec.Plan, err error) {
		host := env.Hosts[entry.host]
		plan, edited, err = exec.PlanRestore(host.View, entry.Entry)
		if undoer, ok := step.(Undoer); ok && err == nil {
			return undoer.Undo(ctx, env, Undoing{Host: host, Entry: entry.Entry, Files: plan})
		}
		return plan, err
	}
	e.look(ctx)
	var err error
	for more := true; more && err == nil; {
		more, err = e.round(ctx, a, makePlan)
	}
	e.Log.Flush()
	prefix := hostPrefix(e.machines[entry.host].Name())
	for _, file := range edited {
		e.notice("%s", Sentence(prefix+file+" was edited since, so it was left as it is"))
	}
	for _, what := range entry.Permanent {
		e.notice("Not taken back: %s%s.", prefix, what)
	}
	if e.DryRun {
		e.held[a.name] = Outcome{Plan: append(append([]string{}, e.held[a.name].Plan...), a.preview...)}
	}
	if err != nil || e.DryRun {
		return err
	}
	entry.Undone = true
	return errors.Join(exec.SaveEntry(ctx, e.machines[entry.host], entry.Entry), ctx.Err())
}
