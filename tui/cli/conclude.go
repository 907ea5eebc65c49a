package cli

import (
	"context"
	"errors"

	"ibwizard/exec/text"
	"ibwizard/steps"
)

// conclude prints a report, sets the exit code, and passes on the error that ended the work.
func (a *App) conclude(ctx context.Context, engine *steps.Engine, report steps.Report, err error) error {
	err = errors.Join(err, ctx.Err())
	a.exitCode = report.ExitCode()
	if engine.Doctor {
		a.exitCode = report.DoctorExitCode()
	}
	if a.flags.json {
		a.document(report, err)
		return err
	}
	if ctx.Err() != nil {
		a.mentionJob(ctx, engine)
		return err
	}
	overview := report.Overview()
	if a.simulated {
		overview.Host = append(overview.Host, "simulated")
	}
	switch {
	case len(report.Steps) == 0 || (steps.Refused(err) && !report.Changed):
	case a.flags.dryRun && report.Planned():
		a.print("", "# That is the plan as far as it can be known now. Nothing was changed.")
	case engine.Doctor:
		a.print(a.text().Doctor(overview, report)...)
	default:
		a.print(a.text().Steps(overview, report, len(report.Steps) == 1)...)
	}
	return err
}

// finish is conclude for a command that changes things. It prints first, and reboots afterwards.
func (a *App) finish(ctx context.Context, engine *steps.Engine, report steps.Report, err error) error {
	if report.Changed && !a.flags.dryRun && !a.flags.json {
		a.print("")
	}
	err = a.conclude(ctx, engine, report, err)
	if a.flags.dryRun {
		a.exitCode = steps.ExitOK
	}
	if err != nil || a.flags.dryRun || len(report.WaitingForReboot()) == 0 || !engine.Answers().Is(steps.OptionReboot) {
		return err
	}
	if !a.flags.yes {
		if err := engine.Confirm(ctx, "Reboot now?", ""); err != nil {
			return nil //nolint:nilerr // the exit code says that a reboot is still needed
		}
	}
	return engine.Reboot(ctx, report)
}

// mentionJob tells of a burn that outlives this run, and reports whether there is one.
func (a *App) mentionJob(ctx context.Context, engine *steps.Engine) bool {
	job, running := engine.Exclusive(context.WithoutCancel(ctx))
	if running {
		a.print(steps.Sentence(text.F("%s goes on by itself; do not reboot until `ibwizard status` shows that it has ended", job.Job.Title)))
	}
	return running
}
