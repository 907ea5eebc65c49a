package state

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"

	"ibwizard/exec"
)

func (r *rooted) applier(journal bool) *exec.Applier {
	applier := &exec.Applier{Machines: []exec.Machine{r}, Output: func(int, exec.Line) {}}
	if journal {
		applier.Journal = &Action{Step: "test"}
	}
	return applier
}

// change writes a file through an applier, or removes it for noFile.
func (r *rooted) change(applier *exec.Applier, file, content string) {
	plan, err := r.view().PlanFile(file, content, 0o644)
	if content == noFile {
		plan, err = r.view().PlanRemoval(file)
	}
	must(r.t, err)
	for _, change := range plan {
		must(r.t, applier.Apply(r.t.Context(), change))
	}
}

func (r *rooted) undoAll() (edited []string) {
	entries, err := Journal(r.view())
	must(r.t, err)
	for _, entry := range entries {
		plan, left, err := exec.PlanRestore(r.view(), entry)
		must(r.t, err)
		for _, change := range plan {
			must(r.t, r.applier(false).Apply(r.t.Context(), change))
		}
		edited = append(edited, left...)
	}
	return edited
}

func TestUndoReturnsToTheStartAfterAnyChanges(t *testing.T) {
	files, contents := []string{"/etc/a", "/etc/b", "/etc/new/c"}, []string{noFile, "", "one\n", "\x00\xff"}
	for seed := range uint64(15) {
		random, m := rand.New(rand.NewPCG(seed, 0)), newRooted(t)
		pick := func(from []string) string { return from[random.IntN(len(from))] }
		start := pick(contents[1:])
		m.write(files[0], start)
		must(t, os.Chmod(m.path(files[0]), 0o600))
		for range 3 {
			// One action either writes or removes.
			applier, choices := m.applier(true), [][]string{contents[:1], contents[1:]}[random.IntN(2)]
			for range 3 {
				m.change(applier, pick(files), pick(choices))
			}
		}
		equal(t, "edited", m.undoAll(), nil)
		info, _ := m.view().Info(files[0])
		equal(t, fmt.Sprint("seed ", seed), []any{m.view().Glob("/etc/*"), contentOf(m.path(files[0])), info.Mode.String()},
			[]any{files[:1], start, "-rw-------"})
	}
}

func TestUndoSparesALaterEditByHand(t *testing.T) {
	m := newRooted(t)
	m.write("/etc/a", "old")
	applier := m.applier(true)
	m.change(applier, "/etc/a", "ours")
	m.change(applier, "/etc/b", "ours")
	m.write("/etc/b", "by hand")
	equal(t, "edited", m.undoAll(), []string{"/etc/b"})
	equal(t, "contents", []string{contentOf(m.path("/etc/a")), contentOf(m.path("/etc/b"))}, []string{"old", "by hand"})
}

func TestChangeIsNotMade(t *testing.T) {
	for reason, arrange := range map[string]func(*rooted, context.CancelFunc){
		"changed after the plan was shown": func(m *rooted, _ context.CancelFunc) { m.write("/etc/a", "by hand") },
		"cannot write the undo journal":    func(m *rooted, _ context.CancelFunc) { m.write(Dir+"/journal", "in the way") },
		"canceled":                         func(_ *rooted, cancel context.CancelFunc) { cancel() },
	} {
		m := newRooted(t)
		ctx, cancel := context.WithCancel(t.Context())
		arrange(m, cancel)
		applier, before := m.applier(true), contentOf(m.path("/etc/a"))
		failsWith(t, applier.Apply(ctx, exec.Change{Op: exec.WriteFile{Path: "/etc/a", Content: exec.Blob("ours"), Mode: 0o644}}), reason)
		equal(t, reason, []any{contentOf(m.path("/etc/a")), applier.Touched}, []any{before, false})
		cancel()
	}
}

func TestStepJudgesOutputAndEffect(t *testing.T) {
	applier, never := newRooted(t).applier(false), func(context.Context) bool { return false }
	lied := errors.New("it printed an error")
	equal(t, "error", applier.Apply(t.Context(), exec.Change{Op: exec.Run("true"), Passive: true, Check: func(exec.Output) error { return lied }}), lied)
	equal(t, "touched by a passive change", applier.Touched, false)
	failsWith(t, applier.Apply(t.Context(), exec.Change{Op: exec.Run("true"), Until: &exec.Wait{For: "Active", Done: never}}), "for Active, in vain")
	must(t, applier.Apply(t.Context(), exec.Change{Op: exec.Run("true"), Until: &exec.Wait{Done: never, Optional: true}}))
	equal(t, "touched", applier.Touched, true)
}

func TestEntryKeepsTheFirstOldValueAndOutlivesDamageToAnother(t *testing.T) {
	m := newRooted(t)
	m.write(Dir+"/"+entryName(4), "{")
	applier := m.applier(true)
	for _, value := range []exec.Value{{"port", "mode", "ib", "eth"}, {"port", "mode", "eth", "auto"}} {
		must(t, applier.Apply(t.Context(), exec.Change{Op: exec.Run("true"), Saves: []exec.Value{value}}))
	}
	entries, err := Journal(m.view())
	failsWith(t, err, "000004.json")
	equal(t, "entry", []any{len(entries), entries[0].ID, entries[0].Values}, []any{1, 5, []exec.Value{{"port", "mode", "ib", "auto"}}})
	equal(t, "damage after 3 and 5", []bool{DamagedAfter(m.view(), 3), DamagedAfter(m.view(), 5)}, []bool{true, false})
}
