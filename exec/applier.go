package exec

import (
	"bytes"
	"context"
	"errors"

	"ibwizard/exec/text"
)

// Journal notes each change before it is made.
type Journal interface {
	Record(context.Context, Machine, Change) error
}

// Applier runs the changes of one action.
type Applier struct {
	Machines []Machine
	// Journal is nil where nothing is to be taken back, as in a timed revert.
	Journal Journal
	// Output receives each line with its pane: 0, or 1 for the client of a Pair. Panes write at the same time.
	Output func(pane int, line Line)
	// Touched becomes true once a change to the configuration may have happened.
	Touched bool
}

func (a *Applier) machine(host string) (Machine, error) {
	for _, machine := range a.Machines {
		if machine.Name() == host {
			return machine, nil
		}
	}
	return nil, text.Errorf("no connection to %s; name it with --peer", host)
}

func (a *Applier) pane(number int) Sink { return func(line Line) { a.Output(number, line) } }

// Apply runs one change, checks its output and waits for its effect.
func (a *Applier) Apply(ctx context.Context, change Change) error {
	// Writes, steady commands and jobs do not look at the context, so they must not start.
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	machine, err := a.machine(change.Host)
	if err != nil {
		return err
	}
	view := NewView(ctx, machine)
	if err := unchangedSincePlan(view, change.Op); err != nil {
		return err
	}
	if a.Journal != nil && !change.Passive {
		if err := a.Journal.Record(ctx, machine, change); err != nil {
			return text.Errorf("cannot write the undo journal, so this change was not made: %w", err)
		}
	}
	var output Output
	switch op := change.Op.(type) {
	case Pair:
		output = a.runPair(ctx, op)
	case Together:
		output = a.runTogether(ctx, op)
	default:
		output = machine.Apply(ctx, op, a.pane(0))
	}
	// An operation that could not even start, or an atomic write that failed, has changed nothing.
	started := output.Err == nil || output.Text != ""
	begun := started || errors.Is(output.Err, ErrUnknown) || ctx.Err() != nil
	a.Touched = a.Touched || (!change.Passive && begun)
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	check := change.Check
	if check == nil {
		check = Output.Failed
	}
	if err := check(output); err != nil {
		return err
	}
	return a.wait(ctx, view, change.Until)
}

func (a *Applier) wait(ctx context.Context, view View, wait *Wait) error {
	if wait == nil {
		return nil
	}
	a.Output(0, Line{Text: text.F("waiting for %s", wait.For)})
	if view.Await(wait.Limit, func() bool { return wait.Done(ctx) }) || wait.Optional || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return text.Errorf("waited %s for %s, in vain", wait.Limit, wait.For)
}

func unchangedSincePlan(view View, op Op) error {
	file, before, _, ok := fileEffect(op)
	if !ok {
		return nil
	}
	now, err := view.Content(file)
	if err == nil && !sameContent(now, before) {
		err = text.Errorf("%s changed after the plan was shown, so it was left alone; try again", file)
	}
	return err
}

func sameContent(a, b *Blob) bool {
	if a == nil || b == nil {
		return a == b
	}
	return bytes.Equal(*a, *b)
}
