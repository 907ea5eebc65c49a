package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
)

// Apply works through every step in order. A failed step does not stop the later ones; a refusal does.
func (e *Engine) Apply(ctx context.Context) (survey.Report, error) {
	if err := e.Validate(e.config.Steps...); err != nil {
		return e.report(e.env(), nil), err
	}
	return e.session(ctx, func() (problems error) {
		for _, step := range e.config.Steps {
			description := step.Describe()
			if description.Optional && !slices.ContainsFunc(description.Triggers, e.given.Asked) {
				e.tellUnusedOptions(description)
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

func (e *Engine) tellUnusedOptions(skipped steps.Description) {
	for _, option := range skipped.Options {
		if e.given.Asked(option.Name) && len(skipped.Triggers) > 0 {
			e.notice("--%s has no effect without --%s.", option.Name, skipped.Triggers[0])
		}
	}
}

func stops(err error) bool { return err != nil && steps.ErrorCode(err) != "failed" }

// Fix runs the step that owns the first cause, looks again, and goes on while there is something to do.
func (e *Engine) Fix(ctx context.Context) (survey.Report, error) {
	return e.session(ctx, func() (problems error) {
		var tried []string
		for ctx.Err() == nil && !stops(problems) {
			causes := steps.Where(e.survey(ctx).Findings(), func(f steps.Finding) bool {
				return f.Fixable() && !slices.Contains(tried, attempt(f, e.config.DryRun))
			})
			if len(causes) == 0 {
				break
			}
			tried = append(tried, attempt(causes[0], e.config.DryRun))
			e.notice("Found: %s.", causes[0].Summary)
			step, err := Find(e.config.Steps, causes[0].Step)
			if err == nil {
				_, err = e.work(ctx, step, false)
			}
			problems = errors.Join(problems, err)
		}
		return problems
	})
}

// Mend runs the step that owns one finding.
func (e *Engine) Mend(ctx context.Context, finding steps.Finding) error {
	step, err := Find(e.config.Steps, finding.Step)
	if err != nil {
		return err
	}
	return e.locking(ctx, func() error {
		_, err := e.work(ctx, step, false)
		return err
	})
}

// attempt tells one try from another. A dry run changes nothing, so it tries each step once.
func attempt(f steps.Finding, dryRun bool) string {
	if dryRun {
		return f.Step
	}
	return fmt.Sprint(f.Kind.Code, f.Host, f.Card, f.Ports)
}

// session is locking, with a report on every step afterwards.
func (e *Engine) session(ctx context.Context, work func() error) (survey.Report, error) {
	err := e.locking(ctx, work)
	if ctx.Err() != nil {
		return e.report(e.env(), nil), err
	}
	report := e.survey(ctx)
	for i := range report.Steps {
		if e.config.DryRun && report.Steps[i].Plan == nil {
			report.Steps[i].Plan = []string{}
		}
	}
	return report, err
}
