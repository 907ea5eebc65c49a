package component

import (
	"strings"

	"github.com/charmbracelet/lipgloss"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/look"
)

// Header is the screen's first line: the host, and on the right where the user is. It has no keys.
type Header struct {
	Look      look.Look
	Width     int
	Simulated bool
	Overview  survey.Overview
	Position  string
}

// View draws the line.
func (h Header) View() string {
	left := " " + h.Look.Bold("ibwizard") + "  "
	if h.Simulated {
		left += h.Look.Paint(look.Yellow, text.T("SIMULATED")) + "  "
	}
	if h.Overview.NeedsRoot {
		left += h.Look.Paint(look.Yellow, text.T("not root")) + "  "
	}
	left += h.Look.Host(h.Overview)
	right := " " + h.Position + " "
	room := max(0, h.Width-lipgloss.Width(right))
	return look.Pad(h.Look.Shorten(left, room), room) + right
}

// PortStrip is the line that shows the state of each port that has a link. It has no keys.
type PortStrip struct {
	Look  look.Look
	Width int
	Ports []survey.PortLine
}

// View draws the line.
func (p PortStrip) View() string {
	var parts []string
	linked := steps.Where(p.Ports, func(port survey.PortLine) bool { return port.Linked })
	for _, port := range linked {
		colour := look.Yellow
		if port.Working {
			colour = look.Green
		}
		parts = append(parts, p.Look.Paint(colour, text.Clean(port.String())))
	}
	if len(linked) == 0 && len(p.Ports) > 0 {
		parts = append(parts, p.Look.Faint(text.T("no link yet")))
	}
	return p.Look.Shorten(" "+strings.Join(parts, "   "), p.Width)
}
