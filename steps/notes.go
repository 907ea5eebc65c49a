package steps

import (
	"reflect"
	"sync"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/probe"
)

// Notes carry what the host cannot show from one round of an action to the next.
type Notes struct {
	// Findings are what the action has found out. They are added to the step's result.
	Findings []Finding
	// Action is the action's id in the journal.
	Action string

	byType sync.Map
}

// Noted returns the action's one value of a type, which the step declares for itself. It starts as the zero value.
// Outside an action it is always that.
func Noted[T any](env Env) *T { return notedIn[T](env.Notes) }

func notedIn[T any](notes *Notes) *T {
	if notes == nil {
		return new(T)
	}
	value, _ := notes.byType.LoadOrStore(reflect.TypeFor[T](), new(T))
	return value.(*T)
}

// Journal is what this action has replaced on a host so far, in a run that was cut off too.
func (n *Notes) Journal(host *probe.Host) exec.Entry {
	if n == nil || n.Action == "" || !host.Root() {
		return exec.Entry{}
	}
	entries, _ := state.Journal(host.View) // what is damaged cannot be brought back
	return exec.Merged(exec.OfAction(entries, n.Action))
}
