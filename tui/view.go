package tui

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"ibwizard/exec/text"
	"ibwizard/tui/component"
)

var usualSize = component.Size{Width: 80, Height: 24}

// resized passes over a size of nothing, which serial lines report.
func resized(size component.Size, msg tea.WindowSizeMsg) component.Size {
	if msg.Width > 0 && msg.Height > 0 {
		return component.Size{Width: msg.Width, Height: msg.Height}
	}
	return size
}

func pageSize(screen component.Size) component.Size {
	const headerAndHelp, leastWidth, leastHeight = 2, 30, 8
	return component.Size{Width: max(screen.Width, leastWidth), Height: max(screen.Height-headerAndHelp, leastHeight)}
}

// frame is never taller than the screen, since bubbletea would cut off its top.
func frame(size component.Size, lines []string) string {
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, size.Width, "")
	}
	return strings.Join(lines[:min(len(lines), size.Height)], "\n")
}

// layout hands the situation and the size to the page. It follows every message, so that View has nothing to change.
func (m *model) layout() {
	m.bridge.console.Show(m.bench.board.Step())
	now := m.situation()
	m.bench.board.Show(now) // it follows the work under any page
	m.page.Layout(now, pageSize(m.size))
}

// situation is m.now, with the parts that others keep.
func (m *model) situation() component.Situation {
	now := m.now
	now.Spinner, now.HasOutput, now.Prompt = m.spinner.View(), !m.bridge.console.Empty(), m.prompt
	if plan := m.bench.plan; plan != nil {
		now.Running = plan.Running()
	}
	if m.bench.approving {
		now.Commands = m.bench.plan.Commands()
	}
	return now
}

// View implements tea.Model.
func (m *model) View() string {
	header := component.Header{Look: m.Look, Width: m.size.Width, Simulated: m.Simulated, Overview: m.now.Overview, Position: m.page.Title()}
	if other := m.otherLanguage(); other != "" {
		header.Position = text.NameOf(other) + ": L"
	}
	return frame(m.size, slices.Concat([]string{header.View()}, m.page.View(), []string{m.helpLine().View()}))
}

// helpLine has the page's keys, and those of the screen's own that are of use now.
func (m *model) helpLine() component.HelpLine {
	line := component.HelpLine{Look: m.Look, Width: m.size.Width, Keys: m.page.Keys()}
	if m.prompting() {
		line.Keys = m.prompt.Keys()
	}
	if line.Keys = append(line.Keys, keysOf(m.liveLinks())...); m.asking() {
		return line
	}
	if m.now.Phase == component.Looking && m.onBench() {
		line.Busy = m.spinner.View()
	}
	line.Keys = append(line.Keys, m.keys.quit)
	return line
}
