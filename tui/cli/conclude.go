package cli

import (
	"context"
	"errors"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/lang"
)

// conclude prints a report, sets the exit code, and passes on the error that ended the work.
func (a *App) conclude(ctx context.Context, e *engine.Engine, report survey.Report, err error) error {
	err = errors.Join(err, ctx.Err())
	a.exitCode = report.ExitCode()
	if e.Doctor() {
		a.exitCode = report.DoctorExitCode()
	}
	if a.flags.json {
		a.document(report, err)
		return err
	}
	if ctx.Err() != nil {
		a.mentionJob(ctx, e)
		return err
	}
	overview := report.Overview()
	if a.simulated {
		overview.Host = append(overview.Host, text.T("simulated"))
	}
	refusedAtOnce := steps.Refused(err) && !report.Changed
	switch {
	case len(report.Steps) == 0 || refusedAtOnce:
	case a.flags.dryRun && report.Planned():
		a.print("", "# "+text.T("That is the plan as far as it can be known now. Nothing was changed."))
	case e.Doctor():
		a.print(a.text().Doctor(overview, report)...)
	default:
		a.print(a.text().Steps(overview, report, len(report.Steps) == 1)...)
	}
	return err
}

// finish is conclude for a command that changes things. It prints first, and reboots afterwards.
func (a *App) finish(ctx context.Context, e *engine.Engine, report survey.Report, err error) error {
	if report.Changed && !a.flags.dryRun && !a.flags.json {
		a.print("")
	}
	err = a.conclude(ctx, e, report, err)
	if a.flags.dryRun {
		a.exitCode = survey.ExitOK
	}
	rebootWanted := len(report.WaitingForReboot()) > 0 && steps.MayReboot.Get(e.Answers())
	if err != nil || a.flags.dryRun || !rebootWanted {
		return err
	}
	if !a.flags.yes && !confirmReboot(ctx, e) {
		return nil // the exit code says that a reboot is still needed
	}
	return e.Reboot(ctx, report)
}

// mentionJob tells of a burn that outlives this run, and reports whether there is one.
func (a *App) mentionJob(ctx context.Context, e *engine.Engine) bool {
	job, running := e.Exclusive(context.WithoutCancel(ctx))
	if running {
		warning := text.F("%s goes on by itself; do not reboot until `ibwizard status` shows that it has ended", job.Job.Label())
		a.print(lang.Sentence(warning))
	}
	return running
}
