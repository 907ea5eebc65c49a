package cli

import (
	"context"
	"errors"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/tui/lang"
)

// guideByLines is the wizard for a terminal that cannot move its cursor, and for screen readers.
func (a *App) guideByLines(ctx context.Context, e *engine.Engine) error {
	_ = e.OfferToKeep(ctx) // declining is an answer, and the survey shows what follows
	report := e.FirstSurvey(ctx)
	a.print(a.text().Steps(report.Overview(), report, false)...)
	for i := report.Start(); i < len(a.Steps) && ctx.Err() == nil && len(report.Env.Ports) > 0; i++ {
		outcome := report.Steps[i]
		if !report.Calls(outcome) || outcome.Status == steps.Blocked {
			continue
		}
		a.print("", "== "+outcome.Title+": "+outcome.Summary)
		if outcome.Optional && e.Confirm(ctx, "Run this step?", outcome.Purpose) != nil {
			continue
		}
		if _, err := e.Run(ctx, a.Steps[i]); err != nil && !errors.Is(err, steps.ErrDeclined) {
			a.print(lang.Sentence(text.Clean(err.Error())))
		}
		report = e.Survey(ctx)
		a.print(outcome.Title + ": " + report.Steps[i].Summary)
		a.print(a.look().Details(report.Steps[i].Result, a.text().Width)...)
	}
	a.print("")
	a.print(a.look().Summary(report, a.text().Width)...)
	a.exitCode = report.ExitCode()
	if len(report.WaitingForReboot()) == 0 || ctx.Err() != nil {
		return ctx.Err()
	}
	_ = e.Remember(ctx) // without it, the questions are asked again
	if e.MayReboot(ctx) == nil && e.Confirm(ctx, "Reboot now?", "") == nil {
		return e.Reboot(ctx, report)
	}
	return nil
}
