package engine

import (
	"context"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/guard"
	"ibwizard/steps/engine/survey"
)

// UI is the wizard, or plain lines. Show may be called from several goroutines.
type UI interface {
	Show(Event)
	// Ask returns ErrDeclined when the user backs out, or when there is no input.
	Ask(context.Context, steps.Question) ([]string, error)
	// Approve asks whether to run the plan that was just shown.
	Approve(context.Context) error
	// Lend hands the terminal to a program that asks its own questions.
	Lend(func() error) error
}

// Event is something that the engine tells the interface.
type Event interface{ event() }

// Looked starts a survey.
type Looked struct{ Env steps.Env }

// Began is the start of a step's action, or of its undo.
type Began struct{ Step string }

// Probed is one step's fresh result.
type Probed struct{ Outcome survey.Outcome }

// Proposed is a plan, before it is approved.
type Proposed struct {
	Step string
	Plan exec.Plan
	// Warnings say what the plan cuts, and what else to know before agreeing.
	Warnings []string
	// Undoes is true for a plan that takes an action back.
	Undoes bool
}

// Started is a change that begins. It has one command line for each pane.
type Started struct {
	Index  int
	Change exec.Change
	Panes  []string
}

// Printed is a line of a change's output.
type Printed struct {
	Pane int
	Line exec.Line
}

// Finished is a change that has ended.
type Finished struct {
	Index int
	Err   error
}

// Notice is a sentence for the user.
type Notice struct{ Text string }

// Waiting says what a probe waits for, and comes again when that is over.
type Waiting struct {
	For  string
	Over bool
}

func (w Waiting) String() string { return text.F("Waiting for %s.", w.For) }

func (Waiting) event()  {}
func (Looked) event()   {}
func (Began) event()    {}
func (Probed) event()   {}
func (Proposed) event() {}
func (Started) event()  {}
func (Printed) event()  {}
func (Finished) event() {}
func (Notice) event()   {}

// heldUI tells the hold when the run waits for the terminal.
type heldUI struct {
	UI
	hold *guard.Hold
}

func (u heldUI) Show(event Event) {
	defer u.hold.OnTerminal()()
	u.UI.Show(event)
}

func (u heldUI) Ask(ctx context.Context, question steps.Question) ([]string, error) {
	defer u.hold.OnTerminal()()
	return u.UI.Ask(ctx, question)
}

func (u heldUI) Approve(ctx context.Context) error {
	defer u.hold.OnTerminal()()
	return u.UI.Approve(ctx)
}

func (u heldUI) Lend(use func() error) error {
	defer u.hold.OnTerminal()()
	return u.UI.Lend(use)
}
