package state

import (
	"context"
	"time"

	"ibwizard/exec"
)

// Action writes the journal entries of one action, on every host that it touches.
type Action struct {
	Step, ID string
	// Names has what each host is called in the journals of the others.
	Names map[string]string
	// Undoes has, by host, the entry that this action takes back. It is nil unless the action is an undo.
	Undoes map[string]int

	started time.Time
	open    []*openEntry
}

type openEntry struct {
	machine exec.Machine
	entry   exec.Entry
}

func (a *Action) on(host string) *openEntry {
	for _, open := range a.open {
		if open.machine.Name() == host {
			return open
		}
	}
	return nil
}

// Entry is the action's entry on a host. Its id is 0 while the action has not touched that host.
func (a *Action) Entry(host string) exec.Entry {
	if open := a.on(host); open != nil {
		return open.entry
	}
	return exec.Entry{}
}

// start opens a host's entry, and makes it and the other hosts' entries name each other.
func (a *Action) start(ctx context.Context, machine exec.Machine) (*openEntry, error) {
	view, host := exec.NewView(ctx, machine), machine.Name()
	if a.open == nil {
		a.started = view.Now().UTC()
	}
	entry := exec.Entry{ID: NextEntryID(view), Step: a.Step, Action: a.ID, Undoes: a.Undoes[host], Time: a.started, BootID: view.BootID()}
	for _, other := range a.open {
		entry.Peers = append(entry.Peers, a.Names[other.machine.Name()])
		other.entry.Peers = append(other.entry.Peers, a.Names[host])
		if err := SaveEntry(ctx, other.machine, other.entry); err != nil {
			return nil, err
		}
	}
	a.open = append(a.open, &openEntry{machine, entry})
	return a.on(host), nil
}

// Record writes ahead: a crash leaves an entry for a change that was not made, never the reverse.
func (a *Action) Record(ctx context.Context, machine exec.Machine, change exec.Change) (err error) {
	open := a.on(machine.Name())
	if open == nil {
		if open, err = a.start(ctx, machine); err != nil {
			return err
		}
	}
	open.entry.Note(exec.NewView(ctx, machine), change)
	return SaveEntry(ctx, machine, open.entry)
}
