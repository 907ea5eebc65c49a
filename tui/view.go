package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"ibwizard/tui/component"
)

// layout hands the situation and the sizes to the pages. It follows every message, so that View has nothing to change.
func (m *model) layout() {
	const chrome = 3 // the header, the port strip and the help line
	size := component.Size{Width: m.size.Width, Height: max(m.size.Height-chrome, component.FrameHeight+1)}
	now := m.situation()
	m.bench.Layout(now, size) // the header goes by it on every page
	if !m.onBench() {
		m.page.Layout(now, size)
	}
}

// situation is m.now, with the parts that others keep.
func (m *model) situation() component.Situation {
	now := m.now
	now.Spinner, now.HasOutput = m.spinner.View(), !m.bridge.console.Empty()
	if plan := m.bench.plan; plan != nil {
		now.Running = plan.Running()
	}
	if m.bench.approving {
		now.Commands = m.bench.plan.Commands()
	}
	return now
}

// View implements tea.Model. It is never taller than the screen, since bubbletea would cut off its top.
func (m *model) View() string {
	width, overview := m.size.Width, m.now.Overview
	header := component.Header{
		Look: m.Look, Width: width, Simulated: m.Simulated, Overview: overview, Position: m.bench.board.Position(),
	}
	ports := component.PortStrip{Look: m.Look, Width: width, Ports: overview.Ports}
	lines := slices.Concat([]string{header.View()}, m.page.View(), []string{ports.View(), m.helpLine().View()})
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, width, "")
	}
	return strings.Join(lines[:min(len(lines), m.size.Height)], "\n")
}

// helpLine has the page's keys, and those of the screen's own that are of use now.
func (m *model) helpLine() component.HelpLine {
	line := component.HelpLine{Look: m.Look, Width: m.size.Width, Keys: m.page.Keys()}
	switch {
	case !m.onBench():
	case m.bench.asking():
		return line
	case m.now.Phase == component.Acting:
		output := m.output.key
		output.Minor = false
		line.Keys = slices.Insert(line.Keys, 0, output)
	case m.now.Phase == component.Looking:
		line.Busy = m.spinner.View()
	default:
		line.Keys = append(line.Keys, m.linkKeys()...)
	}
	line.Keys = append(line.Keys, m.keys.quit)
	return line
}
