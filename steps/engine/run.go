package engine

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/engine/guard"
	"ibwizard/steps/engine/reboot"
	"ibwizard/steps/engine/survey"
	"ibwizard/steps/engine/unfinished"
)

// action is one step being worked through.
type action struct {
	step      steps.Step
	name      string
	requested bool
	// ports are fixed at the start: a mode switch drops the links by which they were chosen.
	ports   []probe.PortID
	notes   *steps.Notes
	record  *state.Action
	applier *exec.Applier
	seen    []string
	// preview and warnings are what a dry run would do.
	preview, warnings []string
	// approved is the last plan that the user has agreed to.
	approved string
	// resumed is true where it goes on with a run of the same request that was cut off.
	resumed bool
	// persists runs every change of a plan, whichever of them fail.
	persists bool
	// askedConsent is true once the user has been asked to lift a refusal.
	askedConsent bool
	// left says what an undo has not taken back.
	left []string
}

func (e *Engine) newAction(step steps.Step, journal bool) *action {
	name := step.Describe().Name
	a := &action{step: step, name: name, record: &state.Action{Step: name, ID: rand.Text()}, applier: &exec.Applier{Output: e.print}}
	a.notes = &steps.Notes{}
	if journal {
		a.applier.Journal = a.record
	}
	return a
}

func (a *action) journalled() bool { return a.applier.Journal != nil }

// Run works one step through: probe, ask, plan, apply, and again until nothing is left. The report holds that step alone.
func (e *Engine) Run(ctx context.Context, step steps.Step) (survey.Report, error) {
	var outcomes []survey.Outcome
	err := e.locking(ctx, func() error {
		outcome, err := e.work(ctx, step, true)
		if outcomes = []survey.Outcome{outcome}; e.config.DryRun && outcome.Plan == nil {
			outcomes[0].Plan = []string{}
		}
		return err
	})
	return e.reportAlone(ctx, outcomes), err
}

func (e *Engine) work(ctx context.Context, step steps.Step, requested bool) (survey.Outcome, error) {
	a := e.newAction(step, true)
	a.requested = requested
	earlier := e.answered[a.name]
	if !e.prepared[a.name] {
		delete(e.answered, a.name)
	}
	delete(e.prepared, a.name)
	delete(e.held, a.name)
	e.ui.Show(Began{a.name})

	e.requested[a.name] = e.requested[a.name] || requested
	e.resume(a)
	a.notes.Action = a.record.ID

	outcome, err := e.rounds(ctx, a)
	if a.refusedMidway(err) {
		err = errors.Join(err, e.retract(ctx, a))
	}
	if err == nil && !e.config.DryRun {
		unfinished.Close(ctx, e.machines, a.record.ID)
	}
	if a.seen != nil && !e.config.DryRun && ctx.Err() == nil {
		e.look(ctx)
		env := e.env()
		env.Requested, env.Notes = requested, a.notes
		outcome = probeStep(ctx, e.config.Steps, step, env)
	}
	a.preview = slices.Concat(e.owedPreview[a.name], a.preview)
	outcome.Plan, outcome.Details = a.preview, append(outcome.Details, a.warnings...)
	e.conclude(ctx, a, &outcome, err)

	e.answered[a.name] = e.answered[a.name].Lasting(e.options())
	if err != nil && a.seen == nil {
		e.answered[a.name] = earlier
	}
	e.ui.Show(Probed{outcome})
	return outcome, err
}

// refusedMidway reports a refusal that came after a change, and that neither the user nor a timed revert is behind.
func (a *action) refusedMidway(err error) bool {
	return steps.Refused(err) && a.applier.Touched && !a.askedConsent && steps.ErrorCode(err) != guard.NotKept && !a.step.Describe().UndoByName
}

func (e *Engine) conclude(ctx context.Context, a *action, outcome *survey.Outcome, err error) {
	failed := err != nil && steps.ErrorCode(err) == "failed"
	if failed {
		outcome.Status, outcome.Summary = steps.Failed, text.Clean(err.Error())
		e.config.Log.Line("failed: " + outcome.Summary)
	}
	if failed || outcome.Fleeting || len(a.notes.Findings) > 0 || a.preview != nil {
		e.held[a.name] = *outcome
	}
	if err := e.keepResults(context.WithoutCancel(ctx), a); err != nil {
		e.notice("The results were not stored: %v", err)
	}
	if !e.config.DryRun && !steps.Refused(err) && ctx.Err() == nil {
		reboot.Note(ctx, e.machines, e.env(), a.name, outcome.Result, a.seen != nil)
	}
	e.config.Log.Flush()
}

// keepResults reads on a pass of its own, so that what was measured before an interrupt is stored too.
func (e *Engine) keepResults(ctx context.Context, a *action) error {
	keeper, keeps := a.step.(steps.Keeper)
	hosts := e.newHosts(ctx)
	if !keeps || e.config.DryRun || !hosts[0].Root() {
		return nil
	}
	name, content, err := keeper.Keep(steps.Env{Hosts: hosts, Notes: a.notes})
	if name == "" || err != nil {
		return err
	}
	return state.Save(ctx, e.machines[0], name, content, 0o644)
}

func (e *Engine) actionEnv(a *action) steps.Env {
	env := e.env()
	env.Requested, env.Resumed, env.Notes = a.requested, a.resumed, a.notes
	if a.ports != nil {
		env.Ports = steps.Where(env.AllPorts(), func(port *probe.Port) bool { return slices.Contains(a.ports, port.ID) })
	}
	return env
}

func (e *Engine) rounds(ctx context.Context, a *action) (survey.Outcome, error) {
	for {
		env := e.actionEnv(a)
		outcome := probeStep(ctx, e.config.Steps, a.step, env)
		if ctx.Err() != nil || (len(env.Ports) == 0 && outcome.WaitsFor != "") {
			return outcome, ctx.Err()
		}
		if a.seen == nil {
			e.ui.Show(Probed{outcome})
		}
		if question := a.step.Ask(env, outcome.Result); question != nil {
			if err := e.ask(ctx, a.name, *question); err != nil {
				return outcome, err
			}
			continue
		}
		a.ports = nil
		for _, port := range env.Ports {
			a.ports = append(a.ports, port.ID)
		}
		more, err := e.round(ctx, a, func(env steps.Env) (exec.Plan, error) { return a.step.Plan(ctx, env, outcome.Result) })
		if err != nil || !more {
			return outcome, err
		}
	}
}
