// Package component holds the parts that the screen's pages are made of. Each owns its state and its keys,
// is given its size and its content, and draws without changing anything. None can reach the engine: it makes a Request.
package component

import (
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/tui/picture"
	"ibwizard/tui/walk"
)

// Size is counted in cells.
type Size struct{ Width, Height int }

// Request is what a component asks the screen to do. It is one of the types below.
type Request any

type (
	// RunStep runs the step of this name.
	RunStep struct{ Name string }
	// Mend runs the step that owns a finding.
	Mend struct{ Finding steps.Finding }
	// FixAll mends cause after cause.
	FixAll struct{}
	// SetUp runs all that a measured link needs.
	SetUp struct{}
	// Tell says what is at the other end of the cable.
	Tell struct{ Told picture.Told }
	// Prepare answers an opening question.
	Prepare struct {
		Opening engine.Opening
		Reply   string
	}
	// AskOption asks for the value of a flag.
	AskOption struct{ Option steps.Option }
	// Undo takes back a step's last action.
	Undo struct{ Step string }
	// Open goes to another page.
	Open struct{ Place Place }
	// Finish ends the wizard's walk. With no Choice, it asks how.
	Finish struct{ Choice walk.Choice }
	// Probe looks at the hosts afresh.
	Probe struct{}
	// AddPeer asks for the other host.
	AddPeer struct{}
	// Stop interrupts the action in hand.
	Stop struct{}
	// Answer replies to the question or the plan on show.
	Answer struct {
		Values []string
		Err    error
	}
	// Notice adds a sentence to the page.
	Notice struct{ Text string }
	// Dismiss takes the notices and the last problem off the page.
	Dismiss struct{}
	// ShowTool puts a step's own report into the output pane.
	ShowTool struct {
		Step string
		Run  func() steps.ToolOutput
	}
	// Back closes the page on show.
	Back struct{}
)

// Place names a page.
type Place int

// The places. Summary is the home page, once the walk is over.
const (
	Home Place = iota
	Summary
	Steps
	Diagnosis
	Output
	Options
	History
	Watch
	Recipes
	Help
)
