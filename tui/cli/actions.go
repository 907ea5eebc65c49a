package cli

import (
	"context"
	"path"

	"ibwizard/exec"
	"ibwizard/exec/local"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/tui"
)

// with opens the engine for the length of one command.
func (a *App) with(ctx context.Context, base steps.Answers, use func(*steps.Engine) error) error {
	engine, err := a.open(ctx, base, asItIs)
	if err != nil {
		return err
	}
	defer engine.Close()
	return use(engine)
}

func (a *App) status(ctx context.Context, _ []string) error {
	return a.with(ctx, nil, func(engine *steps.Engine) error { return a.conclude(ctx, engine, engine.FirstSurvey(ctx), nil) })
}

func (a *App) wizard(ctx context.Context, args []string) error {
	if !a.Terminal || a.flags.json || a.flags.yes || a.flags.dryRun {
		return a.status(ctx, args)
	}
	guide := func(engine *steps.Engine) error {
		if err := engine.Validate(a.Steps...); err != nil {
			return err
		}
		if a.onScreen() {
			return a.screen(ctx, engine, tui.Options{})
		}
		return a.guideByLines(ctx, engine)
	}
	// Hardware may have changed with the reboot, and then the remembered answers no longer apply.
	if remembered := steps.Remembered(exec.NewView(ctx, a.Machine)); remembered != nil {
		if engine, err := a.open(ctx, remembered, asItIs); err == nil {
			defer engine.Close()
			return guide(engine)
		}
	}
	return a.with(ctx, nil, guide)
}

func (a *App) screen(ctx context.Context, engine *steps.Engine, options tui.Options) error {
	options.Look, options.Simulated, options.In, options.Out = a.look(), a.simulated, a.In, a.Out
	ending, err := tui.Run(ctx, engine, options)
	if !a.mentionJob(ctx, engine) && err == nil && len(ending.Report.Steps) > 0 {
		a.print(ending.Lines(a.text().Look, a.text().Width)...)
	}
	if a.exitCode = ending.Report.ExitCode(); engine.Doctor {
		a.exitCode = ending.Report.DoctorExitCode()
	}
	return err
}

func (a *App) doctor(ctx context.Context, _ []string) error {
	return a.with(ctx, nil, func(engine *steps.Engine) error {
		engine.Doctor = true
		switch {
		case a.onScreen():
			return a.screen(ctx, engine, tui.Options{Fix: a.flags.fix})
		case a.flags.fix:
			report, err := engine.Fix(ctx)
			return a.finish(ctx, engine, report, err)
		}
		return a.conclude(ctx, engine, engine.FirstSurvey(ctx), nil)
	})
}

func (a *App) run(ctx context.Context, args []string) error {
	step, err := steps.Find(a.Steps, args[0])
	if err != nil {
		return err
	}
	return a.with(ctx, nil, func(engine *steps.Engine) error {
		if err := engine.Validate(step); err != nil {
			return err
		}
		if a.onScreen() {
			return a.screen(ctx, engine, tui.Options{Only: step})
		}
		report, err := engine.Run(ctx, step)
		if len(report.Steps) == 1 && report.Steps[0].Output != nil && !a.flags.json && !a.flags.dryRun {
			output := report.Steps[0].Output()
			a.print("$ "+output.Command, text.CleanLines(output.Text))
		}
		return a.finish(ctx, engine, report, err)
	})
}

func (a *App) apply(ctx context.Context, args []string) error {
	var fromFile steps.Answers
	if len(args) == 1 {
		var err error
		if fromFile, err = a.readAnswers(ctx, args[0]); err != nil {
			return err
		}
	}
	return a.with(ctx, fromFile, func(engine *steps.Engine) error {
		report, err := engine.Apply(ctx)
		return a.finish(ctx, engine, report, err)
	})
}

// readAnswers takes a path in the file from the file's own folder. In the demo too, the file is a real one.
func (a *App) readAnswers(ctx context.Context, name string) (steps.Answers, error) {
	view := exec.NewView(ctx, &local.Machine{})
	place, _ := view.Self()
	file, err := cleanPath(name, place)
	if err != nil {
		return nil, err
	}
	content, err := view.Bytes(file, steps.MaxAnswersFile)
	if err != nil {
		return nil, steps.BadInput("%v", err)
	}
	place.Dir = path.Dir(file)
	answers, err := steps.ParseAnswers(steps.Options(a.Steps), content, place)
	if err != nil {
		return nil, steps.BadInput("%s: %v", name, err)
	}
	return answers, nil
}

func (a *App) undo(ctx context.Context, args []string) error {
	var step steps.Step
	if len(args) == 1 {
		var err error
		if step, err = steps.Find(a.Steps, args[0]); err != nil {
			return err
		}
	}
	return a.with(ctx, nil, func(engine *steps.Engine) error {
		report, err := engine.Undo(ctx, step)
		err = a.finish(ctx, engine, report, err)
		// A step that has work to do again is what was asked for.
		if a.exitCode == steps.ExitOpen {
			a.exitCode = steps.ExitOK
		}
		return err
	})
}

func (a *App) keep(ctx context.Context, _ []string) error {
	return a.with(ctx, nil, func(engine *steps.Engine) error {
		kept, err := engine.Keep(ctx)
		switch {
		case err != nil:
			return err
		case !kept:
			return text.Error("no change is waiting to be kept; if more than a minute has passed, it has been taken back")
		}
		a.print("The change is kept.")
		if a.flags.json {
			a.document(steps.Report{}, nil)
		}
		return nil
	})
}
