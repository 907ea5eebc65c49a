package steps

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// action is one step being worked through.
type action struct {
	step      Step
	name      string
	requested bool
	// ports are fixed at the start: a mode switch drops the links by which they were chosen.
	ports   []probe.PortID
	notes   *Notes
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

const staleAfter = 5 * time.Second

func (e *Engine) newAction(step Step, journal bool) *action {
	name := step.Describe().Name
	a := &action{step: step, name: name, record: &state.Action{Step: name, ID: rand.Text()}, applier: &exec.Applier{Output: e.print}}
	a.notes = &Notes{Record: a.record}
	if journal {
		a.applier.Journal = a.record
	}
	return a
}

func (a *action) journalled() bool { return a.applier.Journal != nil }

// Run works one step through: probe, ask, plan, apply, and again until nothing is left. The report holds that step alone.
func (e *Engine) Run(ctx context.Context, step Step) (Report, error) {
	var outcomes []Outcome
	err := e.locking(ctx, func() error {
		outcome, err := e.work(ctx, step, true)
		if outcomes = []Outcome{outcome}; e.DryRun && outcome.Plan == nil {
			outcomes[0].Plan = []string{}
		}
		return err
	})
	return e.reportAlone(ctx, outcomes), err
}

func (e *Engine) work(ctx context.Context, step Step, requested bool) (Outcome, error) {
	a := e.newAction(step, true)
	a.requested = requested
	earlier := e.answered[a.name]
	delete(e.answered, a.name)
	delete(e.held, a.name)

	e.resume(a)

	outcome, err := e.rounds(ctx, a)
	if a.refusedMidway(err) {
		err = errors.Join(err, e.retract(ctx, a))
	}
	if err == nil && !e.DryRun {
		e.closeAction(ctx, a.record.ID)
	}
	if a.seen != nil && !e.DryRun && ctx.Err() == nil {
		e.look(ctx)
		env := e.env()
		env.Requested, env.Notes = requested, a.notes
		outcome = e.probe(ctx, step, env)
	}
	a.preview = slices.Concat(e.owedPreview[a.name], a.preview)
	outcome.Plan, outcome.Details = a.preview, append(outcome.Details, a.warnings...)
	e.conclude(ctx, a, &outcome, err)

	e.answered[a.name] = e.answered[a.name].Lasting(e.Options())
	if err != nil && a.seen == nil {
		e.answered[a.name] = earlier
	}
	e.UI.Show(Probed{outcome})
	return outcome, err
}

// refusedMidway reports a refusal that came after a change, and that neither the user nor a timed revert is behind.
func (a *action) refusedMidway(err error) bool {
	return Refused(err) && a.applier.Touched && !a.askedConsent && ErrorCode(err) != notKept && !a.step.Describe().UndoByName
}

func (e *Engine) conclude(ctx context.Context, a *action, outcome *Outcome, err error) {
	failed := err != nil && ErrorCode(err) == "failed"
	if failed {
		outcome.Status, outcome.Summary = Failed, text.Clean(err.Error())
		e.Log.Line("failed: " + outcome.Summary)
	}
	if failed || (a.requested && len(a.step.Describe().OfferedAfter) > 0) || len(a.notes.Measurements)+len(a.notes.Findings) > 0 || a.preview != nil {
		e.held[a.name] = *outcome
	}
	if len(a.notes.Measurements) > 0 && e.hosts[0].Root() {
		if err := keepMeasurements(ctx, e.machines[0], a.notes.Measurements); err != nil {
			e.notice("The results were not stored: %v", err)
		}
	}
	if !e.DryRun && !Refused(err) && ctx.Err() == nil {
		e.noteReboot(ctx, *outcome, a.seen != nil)
	}
	e.Log.Flush()
}

func (e *Engine) actionEnv(a *action) Env {
	env := e.env()
	env.Requested, env.Resumed, env.Notes = a.requested, a.resumed, a.notes
	if a.ports != nil {
		env.Ports = Where(env.AllPorts(), func(port *probe.Port) bool { return slices.Contains(a.ports, port.ID) })
	}
	return env
}

func (e *Engine) rounds(ctx context.Context, a *action) (Outcome, error) {
	for {
		env := e.actionEnv(a)
		outcome := e.probe(ctx, a.step, env)
		if ctx.Err() != nil || (len(env.Ports) == 0 && outcome.WaitsFor != "") {
			return outcome, ctx.Err()
		}
		if a.seen == nil {
			e.UI.Show(Probed{outcome})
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
		more, err := e.round(ctx, a, func(env Env) (exec.Plan, error) { return a.step.Plan(ctx, env, outcome.Result) })
		if err != nil || !more {
			return outcome, err
		}
	}
}

// round makes one plan and runs it. It reports whether there may be more to do.
func (e *Engine) round(ctx context.Context, a *action, makePlan func(Env) (exec.Plan, error)) (bool, error) {
	env := e.actionEnv(a)
	plan, err := makePlan(env)
	var review review
	if err == nil {
		review, err = e.review(env, a, plan)
	}
	var refusal *Refusal
	if errors.As(err, &refusal) && refusal.Consent != "" && e.Terminal && !e.Yes && !e.DryRun {
		a.askedConsent = true
		return true, e.askConsent(ctx, a.name, refusal)
	}
	if e.DryRun && refusal != nil && refusal.Code == needsRoot {
		e.notice("The rest of the plan for %s can be known only as root.", a.name)
		return false, nil
	}
	if err != nil || len(plan) == 0 {
		return false, err
	}

	lines := strings.Join(plan.Shell(), "\n")
	if slices.Contains(a.seen, lines) {
		return false, text.Errorf("the plan ran, but the host does not show its effect (%s)", plan[0].Title)
	}
	if lines != a.approved {
		e.UI.Show(Proposed{Step: a.name, Plan: plan, Warnings: review.warnings})
	}
	if e.DryRun {
		a.preview, e.changed = append(a.preview, plan.Shell()...), e.changed || plan.Alters()
		a.warnings = review.warnings
		return false, nil
	}
	if shown := time.Now(); lines != a.approved {
		if err := e.approve(ctx, env, plan); err != nil {
			return false, err
		}
		// The host may have changed while the plan was on the screen. If it comes out the same again, it runs unasked.
		if a.approved = lines; time.Since(shown) > staleAfter {
			e.look(ctx)
			return true, nil
		}
	}
	a.seen = append(a.seen, lines)
	err = e.execute(ctx, a, plan, review.risky)
	e.look(ctx)
	return true, err
}
