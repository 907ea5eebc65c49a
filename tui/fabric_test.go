package tui

import (
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
	"ibwizard/fixtures"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/audit"
	"ibwizard/tui/component"
	"ibwizard/tui/pages"
	"ibwizard/tui/tree"
)

// switchedReports are all that a walk of the demo shows, in order.
func switchedReports(t *testing.T) (reports []audit.Report) {
	demo := fixtures.Demos[slices.IndexFunc(fixtures.Demos, func(demo fixtures.Demo) bool { return demo.Name == "switched" })]
	e, err := engine.Open(t.Context(), engine.Config{}, []exec.Machine{demo.New()}, nil)
	check.Must(t, err)
	last, err := audit.Walk(e.Fabric(t.Context()), audit.Options{Progress: func(report audit.Report) { reports = append(reports, report) }})
	check.Must(t, err)
	return append(reports, last)
}

type fabricScreen struct {
	*mapper
	t *testing.T
}

func openFabric(t *testing.T, size component.Size) fabricScreen {
	m := &mapper{page: pages.NewFabric(Options{}.Look), keys: newScreenKeys(), size: size}
	m.Update(nil)
	return fabricScreen{m, t}
}

func (s fabricScreen) take(report audit.Report) fabricScreen {
	s.Update(charted{tree: tree.New(s.Look, report)})
	return s
}

func (s fabricScreen) types(keys ...string) fabricScreen {
	for _, key := range keys {
		kind, named := map[string]tea.KeyType{"enter": tea.KeyEnter, "esc": tea.KeyEsc, "down": tea.KeyDown, "left": tea.KeyLeft, "end": tea.KeyEnd}[key]
		msg := tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(key)}
		if named {
			msg = tea.KeyMsg{Type: kind}
		}
		if _, cmd := s.Update(msg); cmd != nil {
			s.t.Fatalf("%s has ended the screen", key)
		}
	}
	return s
}

// shows takes parts of the frame, and after "no " what it must lack. Runs of spaces count as one.
func (s fabricScreen) shows(parts ...string) fabricScreen {
	s.t.Helper()
	frame := ansi.Strip(s.View())
	for _, part := range parts {
		part, absent := strings.CutPrefix(part, "no ")
		if strings.Contains(strings.Join(strings.Fields(frame), " "), part) == absent {
			s.t.Fatalf("%q (wanted: %t) in:\n%s", part, !absent, frame)
		}
	}
	if lines := strings.Split(frame, "\n"); len(lines) != s.size.Height || strings.ContainsFunc(frame, func(r rune) bool { return r > '~' }) {
		s.t.Fatalf("the frame does not fill %v in ASCII:\n%s", s.size, frame)
	}
	return s
}

func TestTheFabricFillsInAndKeepsTheUsersPlace(t *testing.T) {
	reports := switchedReports(t)
	s := openFabric(t, usualSize).shows("Walking the fabric").types("down", "enter", "h", "f", "esc")
	s.take(reports[0]).shows("Walking the fabric", "leaf1", "no leaf4")
	s.take(reports[len(reports)-2]).shows("Watching whether errors rise").types("end", "enter").shows(">- spine2")
	s.take(reports[len(reports)-1]).shows("1 fault was found", "rising errors", ">- spine2")
}

func TestTheFabricFoldsSearchesAndFilters(t *testing.T) {
	reports := switchedReports(t)
	for _, size := range []component.Size{{Width: 60, Height: 20}, usualSize, {Width: 160, Height: 48}} {
		s := openFabric(t, size).take(reports[len(reports)-1])
		s.shows(">! The cable from spine1 port 3", "leaf1 [standby, this host]", "spine1 [master]", "no node0")
		s.types("enter").shows("> ! 3 - leaf3 port 35").types("enter").shows("> ! 35 - spine1 port 3")
		s.types("left").shows(">+! leaf3", "no 35 - spine1")
		s.types("f").shows("! 35 - spine1", "! 3 - leaf3", "no leaf2", "no node0").types("esc").shows("leaf2")
		s.types("/", "q").shows("Nothing matches").types("esc", "/NODE040", "enter", "down").shows("> 4 - node040", "no node039", "no leaf1")
		s.types("esc").shows("> 4 - node040", "node039")
		s.types("/", "lid 57", "enter").shows("-! leaf3", "no leaf2").types("h").shows("> 13 - demo")
		if _, cmd := s.Update(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("q")}); cmd == nil {
			t.Error("q does not leave")
		}
	}
}
