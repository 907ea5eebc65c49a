package steps

import (
	"context"
	"errors"
	"fmt"
	"slices"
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
