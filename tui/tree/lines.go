package tree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
	"ibwizard/steps"
	"ibwizard/tui/look"
)

var (
	hostPorts    = text.Plural("%d host port", "%d host ports")
	switchCables = text.Plural("%d cable to a switch", "%d cables to switches")
)

// NodeLine names a branch, with what hangs on it. A folded one also has the marks of its hosts.
func (t Tree) NodeLine(node *chart.Node, folded bool, width int) string {
	var hosts, switches int
	marks := t.Marks(node)
	for _, port := range node.Ports {
		switch {
		case port.Far == nil || port.Far.Node.Kind == chart.Aggregation:
		case port.Far.Node.Kind == chart.Switch:
			switches++
		default:
			if hosts++; folded && node.Kind == chart.Switch {
				marks = append(marks, t.marksOf(port.Far)...)
			}
		}
	}
	var parts []string
	if hosts > 0 && node.Kind == chart.Switch {
		parts = append(parts, hostPorts.F(hosts))
	}
	if switches > 0 {
		parts = append(parts, switchCables.F(switches))
	}
	slices.Sort(marks)
	tail := t.accent(slices.Compact(marks))
	name := t.look.Shorten(t.Name(node), max(leastName, width-lipgloss.Width(tail)-2))
	return t.mark(t.SeverityOf(node)) + " " + t.look.Bold(name) + tail + "  " + t.look.Faint(text.Series(parts))
}

// leastName is what a name keeps on a narrow screen.
const leastName = 12

// PortLine says what a port leads to, and how fast. The names get a column of some width.
func (t Tree) PortLine(port *chart.Port, column int) string {
	lead := fmt.Sprintf("%s %3d %s ", t.mark(t.Severity(port)), port.Number, t.look.Faint(t.look.Pick("─", "-")))
	if port.Far == nil {
		return lead + text.T("no answer")
	}
	cable := chart.Cable{From: port, To: port.Far}
	state := cable.Rate().String()
	if port.State == chart.Initializing || port.State == chart.Armed {
		state = text.Series([]string{state, port.State.String()})
	}
	if t.Severity(port) == "" {
		state = t.look.Faint(state)
	}
	return lead + look.Pad(t.farEnd(port.Far, column), column) + "  " + state + t.accent(t.marksOf(port.Far))
}

// farEnd shortens the name, and keeps the port's number.
func (t Tree) farEnd(far *chart.Port, width int) string {
	name := t.Name(far.Node)
	end := t.End(far)
	if far.Node.Kind == chart.Aggregation {
		return t.look.Faint(t.look.Shorten(text.T("aggregation node"), width))
	}
	if over := lipgloss.Width(end) - width; over > 0 {
		return strings.Replace(end, name, t.look.Shorten(name, lipgloss.Width(name)-over), 1)
	}
	return end
}

// Column is the width that the far ends of a branch need.
func (t Tree) Column(node *chart.Node) (width int) {
	for _, port := range node.Ports {
		if port.Far != nil {
			width = max(width, lipgloss.Width(t.farEnd(port.Far, 1<<16)))
		}
	}
	return width
}

func (t Tree) mark(severity steps.Severity) string {
	if severity == "" {
		return " "
	}
	return t.look.SeverityMark(severity)
}

func (t Tree) accent(marks []string) string {
	if len(marks) == 0 {
		return ""
	}
	return "  " + t.look.Paint(look.Accent, "["+text.Series(marks)+"]")
}

// Marks says whose node it is, and whether a manager runs there.
func (t Tree) Marks(node *chart.Node) []string {
	marks := t.marksOf(node.Own)
	for _, port := range node.Ports {
		marks = append(marks, t.marksOf(port)...)
	}
	return slices.Compact(marks)
}

func (t Tree) marksOf(port *chart.Port) (marks []string) {
	if port == nil {
		return nil
	}
	switch id, own := t.Own[port.GUID]; {
	case own && id.Host == "":
		marks = append(marks, text.T("this host"))
	case own:
		marks = append(marks, text.Clean(id.Host))
	case port.Node.GUID == t.Chart.Origin && port == port.Addressed():
		marks = append(marks, text.T("file made here"))
	}
	switch manager, runs := t.managers[port]; {
	case !runs:
	case manager.State == chart.Master:
		marks = append(marks, text.T("master"))
	case manager.State == chart.Standby:
		marks = append(marks, text.T("standby"))
	case manager.State == chart.Silent:
		marks = append(marks, text.T("silent manager"))
	default:
		marks = append(marks, text.T("idle manager"))
	}
	return marks
}
