package steps

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"ibwizard/exec"
)

// Apply works through every step in order. A failed step does not stop the later ones; a refusal does.
func (e *Engine) Apply(ctx context.Context) (Report, error) {
	if err := e.Validate(e.Steps...); err != nil {
		return e.report(e.env(), nil), err
	}
	return e.session(ctx, func() (problems error) {
		for _, step := range e.Steps {
			description := step.Describe()
			if description.Optional && !slices.ContainsFunc(description.Triggers, e.given.Asked) {
				for _, option := range Where(description.Options, func(o Option) bool { return e.given.Asked(o.Name) && len(description.Triggers) > 0 }) {
					e.notice("--%s has no effect without --%s.", option.Name, description.Triggers[0])
				}
				continue
			}
			_, err := e.work(ctx, step, false)
			if problems = errors.Join(problems, err); stops(err) {
				break
			}
		}
		return problems
	})
}

func stops(err error) bool { return err != nil && ErrorCode(err) != "failed" }

// Fix runs the step that owns the first cause, looks again, and goes on while there is something to do.
func (e *Engine) Fix(ctx context.Context) (Report, error) {
	return e.session(ctx, func() (problems error) {
		var tried []string
		for ctx.Err() == nil && !stops(problems) {
			causes := Where(e.survey(ctx).Findings(), func(f Finding) bool {
				return f.Fixable() && !slices.Contains(tried, f.attempt(e.DryRun))
			})
			if len(causes) == 0 {
				break
			}
			tried = append(tried, causes[0].attempt(e.DryRun))
			e.notice("Found: %s", Sentence(causes[0].Summary))
			step, err := Find(e.Steps, causes[0].Step)
			if err == nil {
				_, err = e.work(ctx, step, false)
			}
			problems = errors.Join(problems, err)
		}
		return problems
	})
}

// Mend runs the step that owns one finding.
func (e *Engine) Mend(ctx context.Context, finding Finding) error {
	step, err := Find(e.Steps, finding.Step)
	if err != nil {
		return err
	}
	return e.locking(ctx, func() error {
		_, err := e.work(ctx, step, false)
		return err
	})
}

// Fixable reports a fault that its step's plan mends.
func (f Finding) Fixable() bool { return f.Status == Todo && f.Severity != Info }

// attempt tells one try from another. A dry run changes nothing, so it tries each step once.
func (f Finding) attempt(dryRun bool) string {
	if dryRun {
		return f.Step
	}
	return fmt.Sprint(f.Kind.Code, f.Host, f.Card, f.Ports)
}

// locking does some work under the lock, on a fresh look. If that may have cut a connection, it asks whether to keep it.
func (e *Engine) locking(ctx context.Context, work func() error) error {
	unlock, err := e.lock(ctx)
	if err != nil {
		return err
	}
	e.look(ctx)
	err = work()
	unlock()
	return errors.Join(err, e.OfferToKeep(ctx))
}

// session is locking, with a report on every step afterwards.
func (e *Engine) session(ctx context.Context, work func() error) (Report, error) {
	err := e.locking(ctx, work)
	if ctx.Err() != nil {
		return e.report(e.env(), nil), err
	}
	report := e.survey(ctx)
	for i := range report.Steps {
		if e.DryRun && report.Steps[i].Plan == nil {
			report.Steps[i].Plan = []string{}
		}
	}
	return report, err
}

// SaveAnswers asks for a file, and writes the answers there for `apply`.
func (e *Engine) SaveAnswers(ctx context.Context) error {
	e.look(ctx)
	host := e.hosts[0]
	place, _ := host.Self()
	clean := func(text string) (string, error) { return Option{Path: true, Argument: "FILE"}.Clean(text, place) }
	reply, err := e.UI.Ask(ctx, Question{
		Form: TypeText, Title: "Save the answers as", Help: "`ibwizard apply FILE` then does the same on another host.",
		Default: []string{path.Join(place.Dir, "ibwizard.yaml")}, Clean: clean,
	})
	if err != nil {
		return err
	}
	file, err := clean(strings.Join(reply, ""))
	if err != nil {
		return BadInput("%v", err)
	}
	text, err := FormatAnswers(e.Options(), e.Answers().Lasting(e.Options()))
	if err != nil {
		return err
	}
	plan, err := host.PlanFile(file, text, 0o644)
	if len(plan) > 0 {
		plan[0].Passive = true
		a := &action{name: "answers", applier: &exec.Applier{Output: e.print}}
		for err == nil && a.seen == nil {
			_, err = e.round(ctx, a, func(Env) (exec.Plan, error) { return plan, nil })
		}
	}
	if err == nil {
		e.notice("The answers are in %s.", file)
	}
	return err
}
