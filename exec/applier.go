package exec

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path"
	"time"
)

// Applier runs the changes of one step's action, and journals them on the hosts that they touch.
type Applier struct {
	Machines []Machine
	// Names has what each host is called in the journals of the others.
	Names        map[string]string
	Step, Action string
	// Journal is false for a timed revert, which consumes entries and makes none.
	Journal bool
	// Undoes has, by host, the entry that this action takes back. It is nil unless the action is an undo.
	Undoes map[string]int
	// Output receives each line with its pane: 0, or 1 for the client of a Pair. Panes write at the same time.
	Output func(pane int, line Line)
	// Touched becomes true once a change to the configuration may have happened.
	Touched bool

	started time.Time
	entries map[string]*Entry
}

func (a *Applier) machine(host string) (Machine, error) {
	for _, machine := range a.Machines {
		if machine.Name() == host {
			return machine, nil
		}
	}
	return nil, fmt.Errorf("no connection to %s; name it with --peer", host)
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
	if a.Journal && !change.Passive {
		if err := a.record(ctx, machine, change); err != nil {
			return fmt.Errorf("cannot write the undo journal, so this change was not made: %w", err)
		}
	}
	var output Output
	if pair, ok := change.Op.(Pair); ok {
		output = a.runPair(ctx, pair)
	} else {
		output = machine.Apply(ctx, change.Op, a.pane(0))
	}
	// An operation that could not even start, or an atomic write that failed, has changed nothing.
	begun := output.Err == nil || output.Text != "" || errors.Is(output.Err, ErrUnknown) || ctx.Err() != nil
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
	a.Output(0, Line{Text: "waiting for " + wait.For})
	if view.Await(wait.Limit, func() bool { return wait.Done(ctx) }) || wait.Optional || ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return fmt.Errorf("waited %s for %s, in vain", wait.Limit, wait.For)
}

func unchangedSincePlan(view View, op Op) error {
	file, before, _, ok := fileEffect(op)
	if !ok {
		return nil
	}
	now, err := view.Content(file)
	if err == nil && !sameContent(now, before) {
		err = fmt.Errorf("%s changed after the plan was shown, so it was left alone; try again", file)
	}
	return err
}

func sameContent(a, b *Blob) bool {
	if a == nil || b == nil {
		return a == b
	}
	return bytes.Equal(*a, *b)
}

// Entry is the action's journal entry on a host. Its id is 0 while the action has not touched that host.
func (a *Applier) Entry(host string) Entry {
	if entry := a.entries[host]; entry != nil {
		return *entry
	}
	return Entry{}
}

// openEntry starts a host's entry, and makes it and the other hosts' entries name each other.
func (a *Applier) openEntry(ctx context.Context, view View) (*Entry, error) {
	if a.entries == nil {
		a.entries, a.started = map[string]*Entry{}, view.Now().UTC()
	}
	entry := &Entry{ID: NextEntryID(view), Step: a.Step, Action: a.Action, Undoes: a.Undoes[view.Name()], Time: a.started, BootID: view.BootID()}
	for _, machine := range a.Machines {
		other := a.entries[machine.Name()]
		if other == nil {
			continue
		}
		entry.Peers, other.Peers = append(entry.Peers, a.Names[machine.Name()]), append(other.Peers, a.Names[view.Name()])
		if err := SaveEntry(ctx, machine, *other); err != nil {
			return nil, err
		}
	}
	a.entries[view.Name()] = entry
	return entry, nil
}

// record writes ahead: a crash leaves an entry for a change that was not made, never the reverse.
func (a *Applier) record(ctx context.Context, machine Machine, change Change) error {
	view := NewView(ctx, machine)
	entry := a.entries[machine.Name()]
	if entry == nil {
		var err error
		if entry, err = a.openEntry(ctx, view); err != nil {
			return err
		}
	}
	entry.Titles = append(entry.Titles, change.Title)
	if change.Permanent != "" {
		entry.Permanent = append(entry.Permanent, change.Permanent)
	}
	for _, value := range change.Saves {
		entry.addValue(value)
	}
	if file, before, after, ok := fileEffect(change.Op); ok {
		info, _ := view.Info(file) // no mode to keep when there is no file
		entry.addFile(SavedFile{Path: file, Old: before, New: after, Mode: info.Mode.Perm(), MadeDir: view.Lacks(path.Dir(file))})
	}
	return SaveEntry(ctx, machine, *entry)
}
