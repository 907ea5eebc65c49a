package cli

import (
	"context"
	"errors"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/lang"
	"ibwizard/tui/look"
	"ibwizard/tui/walk"
)

// guideByLines is the wizard for a terminal that cannot move its cursor, and for screen readers.
func (a *App) guideByLines(ctx context.Context, e *engine.Engine) error {
	_ = e.OfferToKeep(ctx) // declining is an answer, and the survey shows what follows
	report := e.FirstSurvey(ctx)
	a.print(a.text().Steps(report.Overview(), report, false)...)

	way := walk.New()
	for at := way.Start(report); at < len(report.Steps); at = way.After(report, at) {
		if ctx.Err() != nil || len(report.Env.Ports) == 0 {
			break
		}
		if !a.offerStep(ctx, e, report.Steps[at]) {
			way.Skip(report.Steps[at])
			continue
		}
		report = a.runByLines(ctx, e, at)
		way.Pass(report.Steps[at])
	}

	a.print("")
	a.print(a.look().Parting(report, report.Sketch(), a.text().Width)...)
	a.exitCode = report.ExitCode()
	if ctx.Err() != nil {
		return ctx.Err()
	}
	_, err := walk.End(ctx, e, report, func(offer walk.Offer) (walk.Choice, error) {
		if offer.Reboot && confirmReboot(ctx, e) {
			return walk.Reboot, nil
		}
		return walk.Quit, nil
	})
	return err
}

// offerStep announces a step, and reports whether to run it. A blocked step has nothing to run.
func (a *App) offerStep(ctx context.Context, e *engine.Engine, step survey.Outcome) bool {
	if step.Status == steps.Blocked {
		return false
	}
	a.print("", "== "+look.StepResult(step))
	return !step.Optional || e.Confirm(ctx, text.T("Run this step?"), text.T(step.Purpose)) == nil
}

// runByLines runs the step at a position, prints how it did, and returns a fresh report.
func (a *App) runByLines(ctx context.Context, e *engine.Engine, at int) survey.Report {
	if _, err := e.Run(ctx, a.Steps[at]); err != nil && !errors.Is(err, steps.ErrDeclined) {
		a.print(lang.Sentence(text.Clean(err.Error())))
	}
	report := e.Survey(ctx)
	a.print(look.StepResult(report.Steps[at]))
	a.print(a.look().Details(report.Steps[at].Result, a.text().Width)...)
	return report
}

func confirmReboot(ctx context.Context, e *engine.Engine) bool {
	return e.Confirm(ctx, text.T("Reboot now?"), "") == nil
}
