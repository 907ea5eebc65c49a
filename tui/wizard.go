// Package tui is the full-screen wizard and doctor: it runs the engine off the event loop,
// and shows its work on pages that are made of components. It has no case for any one step.
package tui

import (
	"context"
	"errors"
	"io"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/component"
	"ibwizard/tui/look"
)

// Options say what the screen is for. An engine in doctor mode gets the doctor's screen.
type Options struct {
	// Only opens the wizard on one step, and starts it. Fix starts the doctor's fixing.
	Only      steps.Step
	Fix       bool
	Simulated bool
	Look      look.Look
	In        io.Reader
	Out       io.Writer
}

// Ending is how things stood when the screen closed.
type Ending struct {
	Report survey.Report
	// Language is set where the user has left for the same screen in that one.
	Language string
	// current lacks the results that were being probed again.
	current   survey.Report
	sketch    survey.Sketch
	doctor    bool
	rebooting bool
	// cutShort is true where an action was left, so that the report dates from before it.
	cutShort bool
}

// Lines is what stays on the terminal afterwards.
func (e Ending) Lines(l look.Look, width int) []string {
	var lines []string
	if e.cutShort {
		return append([]string{text.T("Stopped. `ibwizard status` shows where things stand.")}, look.Changes(e.Report, width)...)
	}
	if e.doctor {
		for _, finding := range steps.Where(e.current.Findings(), look.IsFault) {
			lines = append(lines, l.Finding(finding, width, look.Voice{Full: true, Printed: true})...)
		}
		if len(lines) == 0 {
			lines = l.NoFault(e.current, width)
		}
		return append(lines, look.Closing(e.Report)...)
	}
	if lines = l.Parting(e.Report, e.sketch, width); e.rebooting {
		lines = append(lines, "", text.T("Rebooting now."))
	}
	return lines
}

// Screen is the interface of one engine. It is made first, and shown once the engine is open.
type Screen struct{ bridge }

// NewScreen makes a screen that is not on show yet.
func NewScreen() *Screen { return &Screen{bridge{console: &component.Console{}}} }

// Run shows the screen until the user leaves it or the context ends. The terminal is restored either way.
func (s *Screen) Run(ctx context.Context, e *engine.Engine, options Options) (Ending, error) {
	work, stopWork := context.WithCancel(ctx)
	defer stopWork()
	m := newModel(work, e, &s.bridge, options)
	// The first frame waits for the renderer's first tick. The console and the spinner keep later ones few.
	program := newProgram(ctx, m, options, tea.WithFPS(60))
	m.bridge.send = program.Send
	_, err := program.Run()

	stopWork()
	m.working.Lock() // waits for a change that must not be left half made
	defer m.working.Unlock()
	if err = whyEnded(ctx, err); err == nil && options.Only != nil && steps.Refused(m.ended) {
		err = m.ended
	}
	return m.ending(), err
}

// newProgram leaves the signals to main: bubbletea misses SIGHUP, and would end without a word to the work in hand.
func newProgram(ctx context.Context, m tea.Model, options Options, pace tea.ProgramOption) *tea.Program {
	return tea.NewProgram(m, tea.WithContext(ctx), tea.WithAltScreen(), tea.WithoutSignalHandler(), pace,
		tea.WithInput(options.In), tea.WithOutput(options.Out))
}

func whyEnded(ctx context.Context, err error) error {
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, tea.ErrProgramPanic):
		return text.Error("ibwizard has a bug, and stopped; please report it with the lines above")
	}
	return err
}

// ending may ask the engine only once its work is over.
func (m *model) ending() Ending {
	report := m.now.Report
	report.Changed = m.engine.Changed()
	return Ending{
		Report: report, current: m.now.Current(), sketch: m.now.Sketch, doctor: m.engine.Doctor(),
		Language: m.language, rebooting: m.rebooting, cutShort: m.stopping && m.now.Phase == component.Acting,
	}
}
