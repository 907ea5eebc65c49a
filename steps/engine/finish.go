package engine

import (
	"context"
	"errors"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/unfinished"
)

func (e *Engine) request() string { return unfinished.Digest(e.given.Lasting(e.options()).Spelled()) }

// markUnfinished writes ahead, on each host that a plan is about to change.
func (e *Engine) markUnfinished(ctx context.Context, a *action, plan exec.Plan) error {
	for i, host := range e.hosts {
		if !plan.AltersOn(host.Name()) {
			continue
		}
		self, _ := host.Self()
		mark := unfinished.Mark{
			Action: a.record.ID, Step: a.name, Undo: a.record.Undoes != nil, BootID: host.BootID(), PID: self.PID, Request: e.request(), Owes: true,
			Down: slices.ContainsFunc(plan, func(change exec.Change) bool { return change.Host == host.Name() && change.TakesDown() }),
		}
		for _, port := range a.ports {
			mark.Ports = append(mark.Ports, unfinished.Digest(port))
		}
		if err := unfinished.Write(ctx, e.machines[i], mark); err != nil {
			return err
		}
	}
	return nil
}

// resume makes an action the rest of its step's unfinished one, so that one undo takes both back.
func (e *Engine) resume(a *action) {
	for _, host := range e.hosts {
		for _, mark := range unfinished.Load(host.View) {
			if mark.Step != a.name || mark.Undo {
				continue
			}
			a.record.ID = mark.Action
			if mark.Request != e.request() || mark.BootID != host.BootID() {
				continue
			}
			a.resumed, a.ports = true, nil
			for _, port := range e.env().AllPorts() {
				if slices.Contains(mark.Ports, unfinished.Digest(port.ID)) {
					a.ports = append(a.ports, port.ID)
				}
			}
		}
	}
}

// debt is a plan that was cut off on one host.
type debt struct {
	unfinished.Mark
	host int
}

// debts are those of this boot: a reboot sets up what lasts, and ends what does not.
func (e *Engine) debts() []debt {
	var debts []debt
	for i, host := range e.hosts {
		for _, mark := range unfinished.Load(host.View) {
			if mark.Owes && mark.BootID == host.BootID() && host.Root() {
				debts = append(debts, debt{mark, i})
			}
		}
	}
	return debts
}

// planFinish asks the step what the cut-off plan still owes.
func (e *Engine) planFinish(ctx context.Context, step steps.Step, env steps.Env, d debt) (exec.Plan, error) {
	host := env.Hosts[d.host]
	journal, _ := state.Journal(host.View) // what is damaged cannot be finished
	entries := exec.OfAction(journal, d.Action)
	finisher, finishes := step.(steps.Finisher)
	if !finishes || len(entries) == 0 {
		return nil, nil
	}
	plan, err := finisher.Finish(ctx, env, host, entries[0])
	return plan.On(host.Name()), err
}

func (e *Engine) newFinish(step steps.Step) *action {
	a := e.newAction(step, false)
	a.persists = true
	return a
}

// finishAtOnce follows a plan that failed or was stopped. The user has agreed to that plan, and this is its end.
func (e *Engine) finishAtOnce(ctx context.Context, cutOff *action) {
	e.look(ctx)
	var problems error
	for _, d := range steps.Where(e.debts(), func(d debt) bool { return d.Action == cutOff.record.ID }) {
		a := e.newFinish(cutOff.step)
		plan, err := e.planFinish(ctx, a.step, e.actionEnv(a), d)
		if len(plan) > 0 {
			e.ui.Show(Proposed{Step: a.name, Plan: plan})
		}
		problems = errors.Join(problems, err, e.apply(ctx, a, plan))
	}
	if problems != nil {
		e.notice("The plan could not be brought to a safe end (%v). The next run tries again.", problems)
		return
	}
	unfinished.Settle(ctx, e.machines, cutOff.record.ID, false)
}

// finishEarlier comes before any new change. What cannot be finished is said once, and does not bar the new work.
func (e *Engine) finishEarlier(ctx context.Context) {
	debts, declined := e.debts(), false
	for _, d := range debts {
		step, err := Find(e.config.Steps, d.Step)
		if err != nil {
			continue
		}
		a := e.newFinish(step)
		for more := true; more && err == nil && a.seen == nil; {
			more, err = e.round(ctx, a, func(env steps.Env) (exec.Plan, error) {
				plan, err := e.planFinish(ctx, step, env, d)
				if len(plan) > 0 {
					plan[0].Note = text.T("An earlier run of this step was cut off. This finishes what it left half done.")
				}
				return plan, err
			})
		}
		e.owedPreview[d.Step] = append(e.owedPreview[d.Step], a.preview...)
		if err != nil {
			e.notice("What an earlier run of %s left half done is not finished: %v", d.Step, err)
		}
		declined = declined || (err != nil && a.seen == nil)
	}
	for _, d := range debts {
		if !declined && !e.config.DryRun && ctx.Err() == nil {
			unfinished.Settle(ctx, e.machines, d.Action, true)
		}
	}
	if len(debts) > 0 {
		e.look(ctx)
	}
}
