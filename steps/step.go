// Package steps holds the contract that every step meets, and the state machine that drives them.
package steps

import (
	"context"

	"ibwizard/exec"
	"ibwizard/probe"
)

// Step is one line of the checklist: a probe and an action.
type Step interface {
	Describe() Description
	// Probe only looks. It is silent about what follows from a cause that an earlier step names.
	Probe(context.Context, Env) Result
	// Ask returns the next open question, or nil.
	Ask(Env, Result) *Question
	// Plan returns what to do next. It is asked again after each plan has run, until it returns nothing.
	Plan(context.Context, Env, Result) (exec.Plan, error)
}

// Validator is a step that can reject its answers before any step has changed anything.
type Validator interface {
	Validate(Env) error
}

// Undoer is a step with more to take back than files.
type Undoer interface {
	// Undo is asked until it returns nothing, as Plan is.
	Undo(context.Context, Env, Undoing) (exec.Plan, error)
}

// Finisher is a step whose plans must not be left half done.
type Finisher interface {
	// Finish plans what is still owed after a plan failed or was killed: it brings back what was taken down, and lets
	// daemons read the files that were written. The entry is written ahead, so its last change may not have happened.
	Finish(context.Context, Env, *probe.Host, exec.Entry) (exec.Plan, error)
}

// Undoing is one journal entry on its way back.
type Undoing struct {
	Host  *probe.Host
	Entry exec.Entry
	// Action has all the host's entries of this action, which are several if a run was cut off and resumed.
	Action []exec.Entry
	// Files restores the entry's files. The step decides what comes before and after.
	Files exec.Plan
}

// Description is all that the interface needs to know about a step.
type Description struct {
	Name, Title string
	// Purpose is one sentence.
	Purpose string
	// Optional steps run when asked for by name, or when one of the Triggers options is given.
	Optional bool
	Triggers []string
	// OfferedAfter lists the finding codes after which the wizard suggests an optional step. Others it always suggests.
	OfferedAfter []string
	// UndoByName steps are left alone by a bare undo, and by a timed revert.
	UndoByName bool
	Options    []Option
	Findings   []*Kind
}

// The names of the steps that others wait for.
const (
	Detect   = "detect"
	Packages = "packages"
	MFT      = "mft"
	LinkType = "linktype"
	OpenSM   = "opensm"
)

// NoQuestions is for steps that ask nothing.
type NoQuestions struct{}

// Ask implements Step.
func (NoQuestions) Ask(Env, Result) *Question { return nil }
