// Package steps is the contract that every step meets: what it is given, and what it reports, asks and plans.
// The steps are the packages beneath it, and steps/engine drives them.
package steps

import (
	"context"

	"ibwizard/exec"
	"ibwizard/probe"
)

// Step is one line of the checklist: a probe and an action.
type Step interface {
	Describe() Description
	// Probe only looks.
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

// Opener is a step with a question that has no good default, which the wizard's first page therefore asks.
type Opener interface {
	// Opening is nil where there is nothing to choose.
	Opening(Env, Result) *Question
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

// Replacer is a step whose answers give a port another protocol. Later steps wait for that, and plan for the port to come.
type Replacer interface {
	// Replaces goes by the answers and by sysfs alone, since other steps ask it while they probe.
	Replaces(Env, *probe.Port) (Replacement, bool)
}

// Replacement is what a port is to become, and the step that sees to it.
type Replacement struct {
	Step  string
	Layer probe.Layer
	// Why is the summary of a step that waits for it.
	Why string
}

// Witness is a step that can tell, after a reboot, that a change to a card or a host has come about.
// Without it, the status has to be OK. A change to a port goes by Result.InEffect.
type Witness interface {
	// TookEffect gets no card for a change to the whole host.
	TookEffect(*probe.Host, *probe.Card) bool
}

// Keeper is a step whose action yields something to store, such as measurements.
type Keeper interface {
	// Keep is asked once, when the action has ended. It names a state file of this host and its new content, or none.
	Keep(Env) (name string, content any, err error)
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
	// Work says in a few words what the action does, for the outline of a set-up. Without it, Purpose stands in.
	Work string
	// Optional steps run when asked for by name, or when one of the Triggers options is given.
	Optional bool
	Triggers []string
	// InSetUp marks an optional step that the wizard's "do it all" runs too.
	InSetUp bool
	// OfferedAfter lists the finding codes after which the wizard suggests an optional step. Others it always suggests.
	OfferedAfter []string
	// Offer is the summary's entry for an optional step that puts the link to use. It is suggested only after a good measurement.
	Offer string
	// FindsCards marks the one step that works with no card. The others wait for it then.
	FindsCards bool
	// Reports marks a step whose result is there to be read, so the wizard stays on its page.
	Reports bool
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
