package state_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/local"
	"ibwizard/exec/state"
)

// host changes and restores files through an applier.
type host struct {
	*exectest.Rooted
	t *testing.T
}

func newHost(t *testing.T) *host { return &host{exectest.NewRooted(t, new(local.Machine)), t} }

func (h *host) applier(journal bool) *exec.Applier {
	applier := &exec.Applier{Machines: []exec.Machine{h}, Output: func(int, exec.Line) {}}
	if journal {
		applier.Journal = &state.Action{Step: "test"}
	}
	return applier
}

// change writes a file through an applier, or removes it for exectest.NoFile.
func (h *host) change(applier *exec.Applier, file, content string) {
	plan, err := h.View().PlanFile(file, content, 0o644)
	if content == exectest.NoFile {
		plan, err = h.View().PlanRemoval(file)
	}
	check.Must(h.t, err)
	for _, change := range plan {
		check.Must(h.t, applier.Apply(h.t.Context(), change))
	}
}

func (h *host) undoAll() (edited []string) {
	entries, err := state.Journal(h.View())
	check.Must(h.t, err)
	for _, entry := range entries {
		plan, left, err := exec.PlanRestore(h.View(), entry)
		check.Must(h.t, err)
		for _, change := range plan {
			check.Must(h.t, h.applier(false).Apply(h.t.Context(), change))
		}
		edited = append(edited, left...)
	}
	return edited
}

func TestUndoReturnsToTheStartAfterAnyChanges(t *testing.T) {
	files, contents := []string{"/etc/a", "/etc/b", "/etc/new/c"}, []string{exectest.NoFile, "", "one\n", "\x00\xff"}
	for seed := range uint64(15) {
		random, m := rand.New(rand.NewPCG(seed, 0)), newHost(t)
		pick := func(from []string) string { return from[random.IntN(len(from))] }
		start := pick(contents[1:])
		m.Write(files[0], start)
		check.Must(t, os.Chmod(m.Path(files[0]), 0o600))
		for range 3 {
			// One action either writes or removes.
			applier, choices := m.applier(true), [][]string{contents[:1], contents[1:]}[random.IntN(2)]
			for range 3 {
				m.change(applier, pick(files), pick(choices))
			}
		}
		check.Equal(t, "edited", m.undoAll(), nil)
		info, _ := m.View().Info(files[0])
		check.Equal(t, fmt.Sprint("seed ", seed), []any{m.View().Glob("/etc/*"), exectest.ContentOf(m.Path(files[0])), info.Mode.String()},
			[]any{files[:1], start, "-rw-------"})
	}
}

func TestUndoSparesALaterEditByHand(t *testing.T) {
	m := newHost(t)
	m.Write("/etc/a", "old")
	applier := m.applier(true)
	m.change(applier, "/etc/a", "ours")
	m.change(applier, "/etc/b", "ours")
	m.Write("/etc/b", "by hand")
	check.Equal(t, "edited", m.undoAll(), []string{"/etc/b"})
	check.Equal(t, "contents",
		[]string{exectest.ContentOf(m.Path("/etc/a")), exectest.ContentOf(m.Path("/etc/b"))}, []string{"old", "by hand"})
}

func TestChangeIsNotMade(t *testing.T) {
	for reason, arrange := range map[string]func(*host, context.CancelFunc){
		"changed after the plan was shown": func(m *host, _ context.CancelFunc) { m.Write("/etc/a", "by hand") },
		"cannot write the undo journal":    func(m *host, _ context.CancelFunc) { m.Write(state.Dir+"/journal", "in the way") },
		"canceled":                         func(_ *host, cancel context.CancelFunc) { cancel() },
	} {
		m := newHost(t)
		ctx, cancel := context.WithCancel(t.Context())
		arrange(m, cancel)
		applier, before := m.applier(true), exectest.ContentOf(m.Path("/etc/a"))
		check.FailsWith(t, applier.Apply(ctx,
			exec.Change{Op: exec.WriteFile{Path: "/etc/a", Content: exec.Blob("ours"), Mode: 0o644}}), reason)
		check.Equal(t, reason, []any{exectest.ContentOf(m.Path("/etc/a")), applier.Touched}, []any{before, false})
		cancel()
	}
}

func TestStepJudgesOutputAndEffect(t *testing.T) {
	applier, never := newHost(t).applier(false), func(context.Context) bool { return false }
	lied := errors.New("it printed an error")
	check.Equal(t, "error", applier.Apply(t.Context(),
		exec.Change{Op: exec.Run("true"), Passive: true, Check: func(exec.Output) error { return lied }}), lied)
	check.Equal(t, "touched by a passive change", applier.Touched, false)
	check.FailsWith(t, applier.Apply(t.Context(),
		exec.Change{Op: exec.Run("true"), Until: &exec.Wait{For: "Active", Done: never}}), "for Active, in vain")
	check.Must(t, applier.Apply(t.Context(), exec.Change{Op: exec.Run("true"), Until: &exec.Wait{Done: never, Optional: true}}))
	check.Equal(t, "touched", applier.Touched, true)
}

func TestEntryKeepsTheFirstOldValueAndOutlivesDamageToAnother(t *testing.T) {
	m := newHost(t)
	m.Write(state.Dir+"/journal/000004.json", "{")
	applier := m.applier(true)
	for _, value := range []exec.Value{
		{Subject: "port", Key: "mode", Old: "ib", New: "eth"},
		{Subject: "port", Key: "mode", Old: "eth", New: "auto"},
	} {
		check.Must(t, applier.Apply(t.Context(), exec.Change{Op: exec.Run("true"), Saves: []exec.Value{value}}))
	}
	entries, err := state.Journal(m.View())
	check.FailsWith(t, err, "000004.json")
	check.Equal(t, "entry", []any{len(entries), entries[0].ID, entries[0].Values},
		[]any{1, 5, []exec.Value{{Subject: "port", Key: "mode", Old: "ib", New: "auto"}}})
	check.Equal(t, "damage after 3 and 5", []bool{state.DamagedAfter(m.View(), 3), state.DamagedAfter(m.View(), 5)}, []bool{true, false})
}
