package tui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps/engine/audit"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/component"
	"ibwizard/tui/pages"
	"ibwizard/tui/tree"
)

// FabricLook makes the report, and may show earlier states of it meanwhile.
type FabricLook func(ctx context.Context, progress func(audit.Report)) (audit.Report, error)

// mapper is the screen of `ibwizard fabric`.
type mapper struct {
	Options
	overview survey.Overview
	page     *pages.Fabric
	keys     screenKeys
	size     component.Size
	report   audit.Report
	err      error
}

// charted is news from the walk. The tree is arranged off the event loop, so that keys answer meanwhile.
type charted struct {
	tree tree.Tree
	err  error
}

// Fabric shows the tree until the user leaves, and returns the last report.
func Fabric(ctx context.Context, overview survey.Overview, look FabricLook, options Options) (audit.Report, error) {
	m := &mapper{Options: options, overview: overview, page: pages.NewFabric(options.Look), keys: newScreenKeys(), size: usualSize}
	m.Update(nil)
	program := newProgram(ctx, m, options, tea.WithFPS(60))
	work, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		show := func(report audit.Report) { program.Send(charted{tree: tree.New(options.Look, report)}) }
		caught := exec.Catch(func() {
			if report, err := look(work, show); err != nil {
				program.Send(charted{err: err})
			} else {
				show(report)
			}
		})
		if caught != nil {
			program.Send(charted{err: text.Errorf("ibwizard has a bug, and stopped: %v; please report it with these lines:\n%s", caught.Value, caught.Stack)})
		}
	}()
	_, err := program.Run()
	if err = whyEnded(ctx, err); err != nil {
		return m.report, err
	}
	return m.report, m.err
}

// Init implements tea.Model.
func (*mapper) Init() tea.Cmd { return nil }

// Update implements tea.Model.
func (m *mapper) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		m.size = resized(m.size, msg)
	case charted:
		if m.err = msg.err; m.err != nil {
			return m, tea.Quit
		}
		m.report = msg.tree.Report
		m.page.Show(msg.tree)
	case tea.KeyMsg:
		if m.press(msg) {
			return m, tea.Quit
		}
	}
	m.page.Layout(pageSize(m.size))
	return m, nil
}

func (m *mapper) press(msg tea.KeyMsg) (quit bool) {
	if !m.page.TakesLetters() {
		msg = halfWidth(msg)
	}
	// On a slow link, several letters arrive as one message.
	if msg.Type == tea.KeyRunes && len(msg.Runes) > 1 && !m.page.TakesLetters() {
		return !msg.Paste && slices.ContainsFunc(msg.Runes, func(letter rune) bool {
			return m.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{letter}})
		})
	}
	if component.Pressed(msg, m.keys.interrupt) || (component.Pressed(msg, m.keys.quit) && !m.page.TakesLetters()) {
		return true
	}
	m.page.Press(msg)
	return false
}

// View implements tea.Model.
func (m *mapper) View() string {
	header := component.Header{Look: m.Look, Width: m.size.Width, Simulated: m.Simulated, Overview: m.overview, Position: text.T("fabric")}
	help := component.HelpLine{Look: m.Look, Width: m.size.Width, Keys: m.page.Keys()}
	if !m.page.TakesLetters() {
		help.Keys = append(help.Keys, m.keys.quit)
	}
	return frame(m.size, slices.Concat([]string{header.View()}, m.page.View(), []string{help.View()}))
}
