// Package tree arranges a fabric for people: its switches in order, each with its ports and what they lead to.
// The screen and the plain output draw the same lines.
package tree

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/probe/fabric/chart"
	"ibwizard/steps"
	"ibwizard/steps/engine/audit"
	"ibwizard/tui/look"
)

// Tree is one report, ready to be drawn.
type Tree struct {
	audit.Report
	// Branches are the switches, and the cards that hang on none.
	Branches []*chart.Node

	look     look.Look
	worst    map[*chart.Port]steps.Severity
	managers map[*chart.Port]chart.Manager
}

// New arranges a report.
func New(l look.Look, report audit.Report) Tree {
	t := Tree{Report: report, look: l, worst: report.Worst(), managers: map[*chart.Port]chart.Manager{}}
	for _, manager := range report.Chart.Managers() {
		t.managers[manager.Port] = manager
	}
	order := map[*chart.Node]string{}
	for _, node := range report.Chart.Nodes {
		if node.Kind == chart.Switch || len(node.Ports) == 0 || slices.ContainsFunc(node.Ports, isOffSwitch) {
			t.Branches, order[node] = append(t.Branches, node), naturalOrder(node.Name())
		}
	}
	slices.SortStableFunc(t.Branches, func(a, b *chart.Node) int { return cmp.Compare(order[a], order[b]) })
	return t
}

func isOffSwitch(port *chart.Port) bool { return port.Far == nil || port.Far.Node.Kind != chart.Switch }

var digits = regexp.MustCompile(`\d+`)

// naturalOrder is a key that puts leaf2 before leaf10.
func naturalOrder(name string) string {
	const longest = 20
	return digits.ReplaceAllStringFunc(strings.ToLower(name), func(number string) string {
		return strings.Repeat("0", max(0, longest-len(number))) + number
	})
}

// Severity is that of the worst fault at either end of a port's cable; empty without one.
func (t Tree) Severity(port *chart.Port) steps.Severity {
	return worse(t.worst[port], t.worst[port.Far])
}

// SeverityOf is the worst at a node.
func (t Tree) SeverityOf(node *chart.Node) steps.Severity {
	severity := t.worst[node.Own]
	for _, port := range node.Ports {
		severity = worse(severity, t.Severity(port))
	}
	return severity
}

func worse(a, b steps.Severity) steps.Severity {
	order := []steps.Severity{steps.Info, steps.Warning, steps.Error}
	if slices.Index(order, b) > slices.Index(order, a) {
		return b
	}
	return a
}

// FaultsAt lists those at either end of a port's cable.
func (t Tree) FaultsAt(port *chart.Port) []audit.Fault {
	if t.Severity(port) == "" {
		return nil
	}
	return steps.Where(t.Faults, func(fault audit.Fault) bool {
		return slices.Contains(fault.At, port) || slices.Contains(fault.At, port.Far)
	})
}

// Matches reports a port whose node has a text in its name, or whose GUID or LID it is. The text is in small letters.
func Matches(port *chart.Port, wanted string) bool {
	node, addressed := port.Node, port.Addressed()
	if lid, isLID := strings.CutPrefix(wanted, "lid "); isLID {
		return strconv.Itoa(addressed.LID) == strings.TrimSpace(lid)
	}
	// Fewer digits are a part of too many GUIDs.
	const enoughDigits = 6
	hex := strings.ReplaceAll(strings.TrimPrefix(wanted, "0x"), ":", "")
	inGUID := len(hex) >= enoughDigits && (strings.Contains(node.GUID.String(), hex) || strings.Contains(addressed.GUID.String(), hex))
	return inGUID || strings.Contains(strings.ToLower(node.Alias), wanted) || strings.Contains(strings.ToLower(node.Description), wanted)
}
