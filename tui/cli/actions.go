package cli

import (
	"context"
	"path"

	"ibwizard/exec"
	"ibwizard/exec/local"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/answers"
	"ibwizard/steps/engine/reboot"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui"
)

// with opens the engine for the length of one command.
func (a *App) with(ctx context.Context, config engine.Config, base steps.Sheet, use func(*engine.Engine) error) error {
	e, err := a.open(ctx, config, base)
	if err != nil {
		return err
	}
	defer e.Close()
	return use(e)
}

func (a *App) status(ctx context.Context, _ []string) error {
	return a.with(ctx, a.config(), nil, func(e *engine.Engine) error {
		return a.conclude(ctx, e, e.FirstSurvey(ctx), nil)
	})
}

func (a *App) wizard(ctx context.Context, args []string) error {
	if !a.Terminal || a.flags.unattended() {
		return a.status(ctx, args)
	}
	config, screen := a.screenConfig()
	guide := func(e *engine.Engine) error {
		if err := e.Validate(a.Steps...); err != nil {
			return err
		}
		if screen != nil {
			return a.show(ctx, screen, e, tui.Options{})
		}
		return a.guideByLines(ctx, e)
	}
	// Hardware may have changed with the reboot, and then the remembered answers no longer apply.
	remembered, _ := answers.Read(answers.Options(a.Steps), reboot.Remembered(exec.NewView(ctx, a.Machine)), exec.Self{})
	if len(remembered) > 0 {
		if e, err := a.open(ctx, config, remembered); err == nil {
			defer e.Close()
			return guide(e)
		}
	}
	return a.with(ctx, config, nil, guide)
}

func (a *App) onTerminal(options tui.Options) tui.Options {
	options.Look, options.Simulated, options.In, options.Out = a.look(), a.simulated, a.In, a.Out
	return options
}

func (a *App) show(ctx context.Context, screen *tui.Screen, e *engine.Engine, options tui.Options) error {
	ending, err := screen.Run(ctx, e, a.onTerminal(options))
	for err == nil && ending.Language != "" {
		a.switchLanguage(ctx, ending.Language)
		ending, err = screen.Run(ctx, e, a.onTerminal(options))
	}
	if !a.mentionJob(ctx, e) && err == nil && len(ending.Report.Steps) > 0 {
		a.print(ending.Lines(a.text().Look, a.text().Width)...)
	}
	if a.exitCode = ending.Report.ExitCode(); e.Doctor() {
		a.exitCode = ending.Report.DoctorExitCode()
	}
	return err
}

func (a *App) doctor(ctx context.Context, _ []string) error {
	config, screen := a.screenConfig()
	config.Doctor = true
	return a.with(ctx, config, nil, func(e *engine.Engine) error {
		switch {
		case screen != nil:
			return a.show(ctx, screen, e, tui.Options{Fix: a.flags.fix})
		case a.flags.fix:
			report, err := e.Fix(ctx)
			return a.finish(ctx, e, report, err)
		}
		return a.conclude(ctx, e, e.FirstSurvey(ctx), nil)
	})
}

func (a *App) run(ctx context.Context, args []string) error {
	step, err := engine.Find(a.Steps, args[0])
	if err != nil {
		return err
	}
	config, screen := a.screenConfig()
	return a.with(ctx, config, nil, func(e *engine.Engine) error {
		if err := e.Validate(step); err != nil {
			return err
		}
		if screen != nil {
			return a.show(ctx, screen, e, tui.Options{Only: step})
		}
		report, err := e.Run(ctx, step)
		hasOwnReport := len(report.Steps) == 1 && report.Steps[0].Output != nil
		if hasOwnReport && !a.flags.json && !a.flags.dryRun {
			output := report.Steps[0].Output()
			a.print("$ "+output.Command, text.CleanLines(output.Text))
		}
		return a.finish(ctx, e, report, err)
	})
}

func (a *App) apply(ctx context.Context, args []string) error {
	var fromFile steps.Sheet
	if len(args) == 1 {
		var err error
		if fromFile, err = a.readAnswers(ctx, args[0]); err != nil {
			return err
		}
	}
	return a.with(ctx, a.config(), fromFile, func(e *engine.Engine) error {
		report, err := e.Apply(ctx)
		return a.finish(ctx, e, report, err)
	})
}

// readAnswers takes a path in the file from the file's own folder. In the demo too, the file is a real one.
func (a *App) readAnswers(ctx context.Context, name string) (steps.Sheet, error) {
	view := exec.NewView(ctx, &local.Machine{})
	place, _ := view.Self()
	file, err := cleanPath(name, place)
	if err != nil {
		return nil, err
	}
	content, err := view.Bytes(file, answers.MaxFileSize)
	if err != nil {
		return nil, steps.BadInput("%v", err)
	}
	place.Dir = path.Dir(file)
	given, err := answers.ReadFile(answers.Options(a.Steps), content, place)
	if err != nil {
		return nil, steps.BadInput("%s: %v", name, err)
	}
	return given, nil
}

func (a *App) undo(ctx context.Context, args []string) error {
	var step steps.Step
	if len(args) == 1 {
		var err error
		if step, err = engine.Find(a.Steps, args[0]); err != nil {
			return err
		}
	}
	return a.with(ctx, a.config(), nil, func(e *engine.Engine) error {
		if a.flags.list {
			return a.listHistory(ctx, e, step)
		}
		report, err := e.Undo(ctx, step)
		err = a.finish(ctx, e, report, err)
		// After an undo the step has work to do again, which is no failure.
		if a.exitCode == survey.ExitOpen {
			a.exitCode = survey.ExitOK
		}
		return err
	})
}

func (a *App) keep(ctx context.Context, _ []string) error {
	return a.with(ctx, a.config(), nil, func(e *engine.Engine) error {
		kept, err := e.Keep(ctx)
		switch {
		case err != nil:
			return err
		case !kept:
			return text.Error("no change is waiting to be kept; if more than a minute has passed, it has been taken back")
		}
		a.print(text.T("The change is kept."))
		if a.flags.json {
			a.document(survey.Report{}, nil)
		}
		return nil
	})
}
