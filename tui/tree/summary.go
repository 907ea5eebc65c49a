package tree

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
	"ibwizard/steps"
	"ibwizard/steps/engine/audit"
	"ibwizard/tui/lang"
	"ibwizard/tui/look"
)

var (
	switchCount  = text.Plural("%d switch", "%d switches")
	adapterCount = text.Plural("%d adapter", "%d adapters")
	routerCount  = text.Plural("%d router", "%d routers")
	cableCount   = text.Plural("%d cable", "%d cables")
	faultCount   = text.Plural("%d fault was found.", "%d faults were found.")
	moreEvidence = text.Plural("and %d more, which --json lists", "and %d more, which --json lists")
)

// Size counts what people have bought, and so leaves out the aggregation nodes.
func (t Tree) Size() string {
	parts := []string{switchCount.F(t.Chart.Count(chart.Switch)), adapterCount.F(t.Chart.Count(chart.Adapter))}
	if routers := t.Chart.Count(chart.Router); routers > 0 {
		parts = append(parts, routerCount.F(routers))
	}
	cables := steps.Where(t.Chart.Cables(), func(cable chart.Cable) bool { return !cable.Internal() })
	return text.Series(append(parts, cableCount.F(len(cables))))
}

// Verdict is the result in a sentence, or what is being done.
func (t Tree) Verdict() string {
	switch faults := len(steps.Where(t.Findings(), look.IsFault)); {
	case t.Stage == audit.Walking:
		return text.T("Walking the fabric.")
	case t.Stage == audit.Counting:
		return text.T("Reading the error counters.")
	case t.Stage == audit.Watching:
		return text.T("Watching whether errors rise.")
	case faults > 0:
		return faultCount.F(faults)
	case len(t.Unread) > 0:
		return text.T("No fault was found, but not everything could be read.")
	}
	return text.T("No fault was found.")
}

// Remarks say who manages the fabric, and what the verdict does not cover.
func (t Tree) Remarks(width int) (lines []string) {
	var sentences []string
	if t.Compared && !t.Changed() && len(t.Unread) == 0 {
		sentences = append(sentences, text.T("No node or cable came, went, moved or slowed."))
	} else if t.Compared && !t.Changed() {
		sentences = append(sentences, text.T("Nothing has changed in what could be read."))
	}
	for _, manager := range t.Chart.Managers() {
		sentences = append(sentences, lang.Sentence(t.Manager(manager)))
	}
	if !t.Walked() {
		sentences = append(sentences, text.T("A file holds no counters, states or managers, so those were not checked."))
	}
	for _, sentence := range sentences {
		lines = append(lines, look.Wrap("", sentence, width)...)
	}
	return append(lines, t.look.Unread(t.Unread, width)...)
}

// Fault writes one, with the first lines of its evidence.
func (t Tree) Fault(fault audit.Fault, width int, voice look.Voice) []string {
	const enough = 24
	if more := len(fault.Evidence) - enough; more > 1 {
		fault.Evidence = append(slices.Clone(fault.Evidence[:enough]), moreEvidence.F(more))
	}
	return t.look.Finding(fault.Finding, width, voice)
}

// Conclusion leads with what is wrong.
func (t Tree) Conclusion(width int) (lines []string) {
	explained := map[*steps.Kind]bool{}
	for _, fault := range t.Faults {
		// Why a kind matters is said once.
		lines = append(lines, t.Fault(fault, width, look.Voice{Printed: true, Full: !explained[fault.Kind]})...)
		explained[fault.Kind] = true
	}
	if len(lines) > 0 {
		lines = append(lines, "")
	}
	lines = append(lines, look.Wrap("", text.Paragraph(t.Verdict(), text.F("The fabric has %s.", t.Size())), width)...)
	return append(lines, t.Remarks(width)...)
}

// Identity gives a port's node and addresses.
func (t Tree) Identity(port *chart.Port) string {
	parts := []string{text.F("GUID %s", port.Node.GUID)}
	if port.HasLID() {
		parts = append(parts, text.F("LID %d", port.Addressed().LID))
	}
	if port.Node.Managed {
		parts = append(parts, text.T("managed"))
	}
	if node := port.Node; node.Alias != "" && node.Description != "" && node.Alias != node.Description {
		parts = append(parts, text.F("calls itself %s", node.Description))
	}
	name := port.Node.Name()
	if port.Number > 0 {
		name = text.F("%s port %d", name, port.Number)
	}
	return text.F("%s: %s", name, text.Series(parts))
}
