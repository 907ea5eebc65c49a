// Package cli is the command line: the commands, their flags and help, and the exit codes.
// It opens the engine, and chooses between the screen and plain lines.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/peer"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe/replay"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/answers"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui"
	"ibwizard/tui/look"
	"ibwizard/tui/plain"
)

// App is the whole program, with all that it needs from outside.
type App struct {
	Version string
	Steps   []steps.Step
	Machine exec.Machine
	Log     *state.Log
	Demos   []Demo

	In       io.Reader
	Out, Err io.Writer
	Getenv   func(string) string
	// Terminal is true where both input and output are one, and Keyboard where the input is. Width is 0 without.
	Terminal, Keyboard bool
	Width              int

	simulated bool
	flags     flags
	exitCode  int
	// documented is true once the JSON document has been printed.
	documented bool
}

// Demo is a simulated host.
type Demo struct {
	Name, Description string
	New               func() exec.Machine
}

type flags struct {
	json, plain, dryRun, yes, fix, redact, list bool
	from                                        string
	answers                                     steps.Answers
}

// unattended reports flags that are for scripts, where no wizard is wanted.
func (f flags) unattended() bool { return f.json || f.yes || f.dryRun }

// Run runs one command line, and returns its exit code.
func (a *App) Run(ctx context.Context, args []string) (exitCode int) {
	a.flags = flags{answers: steps.Answers{}}
	output := a.watchOutput()
	args, language, err := takeLanguage(args)
	if !a.simulated {
		defer text.Speak(a.chooseLanguage(args, language))()
	}
	if err != nil {
		return a.fail(args, steps.BadInput("%v", err))
	}
	if caught := exec.Catch(func() { exitCode = a.execute(exec.RememberWaits(ctx), args) }); caught != nil {
		_, _ = fmt.Fprintf(a.Err, "%s\n", caught.Stack)
		exitCode = a.fail(args, text.Errorf("ibwizard has a bug, and stopped: %v; please report it with the lines above", caught.Value))
	}
	if err := output.failure(); err != nil {
		a.complain(text.F("the output is incomplete (%v); `ibwizard status` shows where things stand", err))
		if exitCode != survey.ExitRefused {
			exitCode = survey.ExitOpen
		}
	}
	return exitCode
}

func (a *App) execute(ctx context.Context, args []string) int {
	root := a.commands()
	root.SetArgs(args)
	if err := root.ExecuteContext(ctx); err != nil {
		return a.fail(args, err)
	}
	return a.exitCode
}

func (a *App) fail(args []string, err error) int {
	// The flags may not have been parsed as far as --json.
	if (a.flags.json || slices.Contains(args, "--json")) && !a.documented {
		a.document(survey.Report{}, err)
	}
	if errors.Is(err, context.Canceled) {
		err = text.Error("interrupted; `ibwizard status` shows where things stand")
	}
	for line := range strings.Lines(text.Explain(err)) {
		a.complain(text.Clean(strings.TrimSpace(line)))
	}
	if steps.Refused(err) {
		return survey.ExitRefused
	}
	return survey.ExitOpen
}

func (a *App) complain(sentence string) { _, _ = fmt.Fprintln(a.Err, "ibwizard:", sentence) }

func (a *App) document(report survey.Report, err error) { a.emit(plain.NewDocument(report, err)) }

func (a *App) emit(document plain.Document) {
	document.Simulated, a.documented = a.simulated, true
	_, _ = a.Out.Write(document.Encode())
}

// progress is where lines for people go: with --json, the standard output holds the document alone.
func (a *App) progress() io.Writer {
	if a.flags.json {
		return a.Err
	}
	return a.Out
}

func (a *App) print(lines ...string) {
	for _, line := range lines {
		_, _ = fmt.Fprintln(a.progress(), line)
	}
}

func (a *App) look() look.Look {
	detected := look.Detect(a.Getenv)
	detected.Colour = detected.Colour && a.onScreen()
	return detected
}

func (a *App) text() plain.Text {
	const unbounded = 1 << 16 // lines in a pipe are not wrapped, so that grep finds them whole
	if a.Width == 0 {
		return plain.Text{Look: a.look(), Width: unbounded}
	}
	return plain.Text{Look: a.look(), Width: a.Width}
}

// onScreen reports that the full-screen interface may be used.
func (a *App) onScreen() bool {
	movesCursor := a.Terminal && a.Getenv("TERM") != "dumb"
	return movesCursor && !a.flags.plain && !a.flags.unattended() && a.flags.from == ""
}

// open makes the engine, on this host or on a recording. Answers from flags go over those of base.
func (a *App) open(ctx context.Context, config engine.Config, base steps.Sheet) (*engine.Engine, error) {
	place, _ := exec.NewView(ctx, a.Machine).Self()
	given, err := answers.Read(answers.Options(a.Steps), a.flags.answers, place)
	if err != nil {
		return nil, err
	}
	given = given.Over(base)
	machines := []exec.Machine{a.Machine}
	if a.flags.from != "" {
		if machines, err = a.recorded(given, place); err != nil {
			return nil, err
		}
	}
	return engine.Open(ctx, config, machines, given)
}

// config is for a command that prints lines.
func (a *App) config() engine.Config {
	return engine.Config{
		Steps: a.Steps, Log: a.Log, Yes: a.flags.yes, DryRun: a.flags.dryRun, Terminal: a.Keyboard, Dial: a.dial,
		UI: &plain.UI{In: a.In, Out: a.progress(), Look: a.look(), DryRun: a.flags.dryRun},
	}
}

// screenConfig is for a command that has a screen. The screen is nil where it cannot be used.
func (a *App) screenConfig() (engine.Config, *tui.Screen) {
	config := a.config()
	if !a.onScreen() {
		return config, nil
	}
	screen := tui.NewScreen()
	config.UI = screen
	return config, screen
}

func (a *App) dial(ctx context.Context, target string) (exec.Machine, error) {
	if a.simulated {
		return reachSimulated(a.Machine, target)
	}
	other, err := peer.Dial(ctx, target, a.versionLine())
	if err != nil {
		return nil, err
	}
	return other, nil
}

func (a *App) recorded(given steps.Sheet, place exec.Self) ([]exec.Machine, error) {
	if a.flags.fix || given.Asked(steps.OptionPeer) {
		return nil, steps.BadInput("--from only reads a recording; it goes with neither --fix nor --peer")
	}
	location, err := cleanPath(a.flags.from, place)
	if err != nil {
		return nil, err
	}
	machines, ports, err := replay.Open(location)
	if err != nil {
		return nil, steps.BadInput("--from: %v", err)
	}
	if !given.Asked(steps.OptionPort) && len(ports) > 0 {
		maps.Copy(given, steps.NamedPorts.Is(ports...))
	}
	return machines, nil
}

func cleanPath(typed string, place exec.Self) (string, error) {
	location, err := steps.Option{Path: true, Argument: "FILE"}.Clean(typed, place)
	if err != nil {
		return "", steps.BadInput("%q: %v", typed, err)
	}
	return location, nil
}

func (a *App) versionLine() string { return "ibwizard " + a.Version }
