package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/look"
)

const (
	// chrome is the header, the port strip and the key help.
	chrome     = 3
	frame      = 2
	leastPane  = 5
	narrowFrom = 72
)

// View implements tea.Model. It is never taller than the screen, which would cost its top.
func (m *model) View() string {
	height := max(m.height-chrome, frame+1)
	var body []string
	switch m.overlay {
	case helpOverlay:
		body = m.box("Help", "", m.window(m.helpLines(m.width-4), height-frame, 0), m.width, height)
	case outputOverlay:
		body = m.outputBoxes(height)
	default:
		body = m.split(height)
	}
	lines := slices.Concat([]string{m.header()}, body, []string{m.portStrip(), m.keyHelp()})
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, m.width, "")
	}
	return strings.Join(lines[:min(len(lines), m.height)], "\n")
}

func (m *model) listWidth() int {
	const marks, compact = 6, 9
	if m.width < narrowFrom && !m.engine.Doctor() {
		return compact
	}
	widest := len("This host")
	for _, entry := range m.board.items() {
		widest = max(widest, len(entry.short+" "+entry.label))
	}
	return min(marks+widest+len(m.board.items()[0].short)*2, m.width/3)
}

func (m *model) formWidth() int { return max(10, m.width-m.listWidth()-4) }

func (m *model) formHeight() int { return max(3, m.height-chrome-frame-5) }

// split gives the page the room that it needs, and the command pane the rest.
func (m *model) split(height int) []string {
	items := m.board.items()
	title, lines, focus := m.page(m.formWidth())
	top := height
	approving := m.prompt != nil && m.prompt.form == nil
	if approving || (m.prompt == nil && !m.bridge.console.empty()) {
		top = max(len(items), len(lines)) + frame
		if m.acting && !approving && m.plan != nil {
			top = min(top, max(len(items)+frame, height/2))
		}
		if top > height-leastPane {
			top = height
			if m.acting && !approving {
				top -= leastPane
			}
		}
	}
	top = max(top, frame+1)
	left := m.box("", "", m.list(items, top-frame), m.listWidth(), top)
	right := m.box(title, "", m.window(lines, top-frame, focus), m.width-m.listWidth(), top)
	for i := range left {
		left[i] += right[i]
	}
	if height-top <= frame {
		return left
	}
	return append(left, m.outputBoxes(height-top)...)
}

func (m *model) page(width int) (title string, lines []string, focus int) {
	title, lines = m.board.page(width)
	switch {
	case m.prompt != nil && m.prompt.form != nil:
		lines = m.prompt.lines(width)
		focus = len(lines)
	case m.plan != nil:
		lines = m.problemLines(width, "")
		if len(m.waits) > 0 {
			lines = append(lines, m.looking(width)...)
		}
		plan, at := m.planLines(width)
		lines, focus = append(lines, plan...), min(at, 1)*(len(lines)+at)
	case m.acting:
		lines = append(m.problemLines(width, ""), m.looking(width)...)
	}
	return title, lines, focus
}

// window cuts a page to its box, by the user's scrolling, or else so that the focus line shows.
func (m *model) window(lines []string, height, focus int) []string {
	if len(lines) <= height {
		m.scroll = 0
		return lines
	}
	last := len(lines) - height
	m.scroll = max(0, min(m.scroll, last))
	start := min(last, max(m.scroll, focus-height+1))
	shown := slices.Clone(lines[start : start+height])
	if start < last {
		shown[height-1] = m.Look.Faint(text.F("... %d more lines: pgdn", last-start+1))
	}
	return shown
}

func (m *model) list(items []item, height int) []string {
	var lines []string
	for i, entry := range items {
		mark, pointer, text := m.Look.Mark(entry.status), " ", strings.TrimPrefix(entry.short+" "+text.Clean(entry.label), " ")
		if entry.short == " " {
			text = "  " + entry.label
		}
		switch {
		case entry.status == noMark:
			mark = " "
		case i == m.cursor && m.acting && m.prompt == nil:
			mark = m.spinner.View()
		}
		if m.listWidth() < 10 {
			text = strings.TrimSpace(text)[:1]
		}
		if i == m.cursor {
			pointer, text = m.Look.Paint(look.Accent, m.Look.Pick("▸", ">")), m.Look.Bold(text)
		}
		lines = append(lines, pointer+mark+" "+text)
	}
	return lines[max(0, min(m.cursor, len(lines)-1)-height+1):]
}

func (m *model) box(title, note string, lines []string, width, height int) []string {
	border := lipgloss.ASCIIBorder()
	if m.Look.Unicode {
		border = lipgloss.RoundedBorder()
	}
	inner := max(0, width-frame)
	if note != "" {
		note = " " + note + " "
	}
	if title != "" {
		title = m.Look.Faint(border.Top) + " " + m.Look.Bold(ansi.Truncate(title, max(0, inner-len(note)-4), m.Look.Pick("…", "..."))) + " "
	}
	rule := func(cells int) string { return strings.Repeat(border.Top, max(0, cells)) }
	drawn := []string{m.Look.Faint(border.TopLeft) + title + m.Look.Faint(rule(inner-lipgloss.Width(title)-len(note))+note+border.TopRight)}
	for row := range height - frame {
		var line string
		if row < len(lines) {
			line = lines[row]
		}
		drawn = append(drawn, m.Look.Faint(border.Left)+look.Pad(" "+line, inner)+m.Look.Faint(border.Right))
	}
	return append(drawn, m.Look.Faint(border.BottomLeft+rule(inner)+border.BottomRight))
}

func (m *model) header() string {
	left := " " + m.Look.Bold("ibwizard") + "  "
	if m.Simulated {
		left += m.Look.Paint(look.Yellow, "SIMULATED") + "  "
	}
	if m.overview.NeedsRoot {
		left += m.Look.Paint(look.Yellow, "not root") + "  "
	}
	right := m.board.position() + " "
	left += text.Clean(strings.Join(m.overview.Host, m.Look.Pick(" · ", " | ")))
	room := max(0, m.width-len(right)-1)
	return look.Pad(ansi.Truncate(left, room, m.Look.Pick("…", "...")), room) + " " + right
}

func (m *model) portStrip() string {
	var parts []string
	linked := steps.Where(m.overview.Ports, func(port survey.PortLine) bool { return port.Linked })
	for _, port := range linked {
		colour := look.Yellow
		if port.Working {
			colour = look.Green
		}
		parts = append(parts, m.Look.Paint(colour, text.Clean(port.String())))
	}
	if dark := len(m.overview.Ports) - len(linked); dark > 0 {
		parts = append(parts, m.Look.Faint(text.F("%s without link", steps.Count(dark, "port"))))
	}
	return ansi.Truncate(" "+strings.Join(parts, "   "), m.width, m.Look.Pick("…", "..."))
}
