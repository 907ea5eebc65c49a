// Package audit says what is wrong with a whole InfiniBand fabric, and what has changed in it.
// It is no step: it has nothing to mend, since the faults are in other people's hosts and in cables.
package audit

import (
	"cmp"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/fabric/chart"
	"ibwizard/steps"
)

// Stage is how far the work has come.
type Stage int

// The stages. Faults are known from Counting on.
const (
	Walking Stage = iota
	Counting
	Watching
	Done
)

// Report is a fabric with its faults.
type Report struct {
	Chart *chart.Chart
	Stage Stage
	// Own has the ports of this host and its peer, by their GUIDs.
	Own    map[chart.GUID]probe.PortID
	Faults []Fault
	// Unread says what could not be read. Without faults, only an empty list means that all is well.
	Unread []string
	// Compared is true once Faults holds the changes since an earlier chart too.
	Compared bool

	// namesakes are the names that several nodes have.
	namesakes map[string]bool
}

// Fault is a finding, with the ports that it is about.
type Fault struct {
	steps.Finding
	At []*chart.Port
}

func newReport(c *chart.Chart) Report {
	r := Report{Chart: c, namesakes: map[string]bool{}}
	for _, node := range c.Nodes {
		_, seen := r.namesakes[node.Name()]
		r.namesakes[node.Name()] = seen
	}
	return r
}

// Walked is false for a file, which holds neither states, counters nor managers.
func (r Report) Walked() bool { return len(r.Chart.Subnets) > 0 }

// Name tells a node from all others. Unmanaged switches, and cards that nobody has named, all have their maker's words.
func (r Report) Name(node *chart.Node) string {
	if r.namesakes[node.Name()] && node.Name() != node.GUID.String() {
		return text.F("%s (%s)", node.Name(), node.GUID)
	}
	return node.Name()
}

// End names a port in a sentence.
func (r Report) End(port *chart.Port) string {
	if port.Number == 0 {
		return r.Name(port.Node)
	}
	return text.F("%s port %d", r.Name(port.Node), port.Number)
}

func (r Report) ends(cable chart.Cable) string {
	return text.F("%s to %s", r.End(cable.From), r.End(cable.To))
}

// place names a port, and what it is plugged into.
func (r Report) place(port *chart.Port) string {
	if port.Far == nil {
		return r.End(port)
	}
	return text.F("%s, at %s", r.End(port), r.End(port.Far))
}

// Findings are the faults, as the JSON and the exit code take them.
func (r Report) Findings() []steps.Finding {
	findings := make([]steps.Finding, len(r.Faults))
	for i, fault := range r.Faults {
		findings[i] = fault.Finding
	}
	return findings
}

// Worst gives each port with a fault its worst severity.
func (r Report) Worst() map[*chart.Port]steps.Severity {
	worst := map[*chart.Port]steps.Severity{}
	for _, fault := range slices.Backward(r.Faults) {
		for _, port := range fault.At {
			worst[port] = fault.Severity
		}
	}
	return worst
}

// add keeps the worst first, and among equals the single cable before the crowd.
func (r *Report) add(faults ...Fault) {
	order := []steps.Severity{steps.Error, steps.Warning, steps.Info}
	crowded := func(f Fault) int { return min(len(f.Evidence)/crowd, 1) }
	r.Faults = append(r.Faults, faults...)
	slices.SortStableFunc(r.Faults, func(a, b Fault) int {
		return cmp.Or(slices.Index(order, a.Severity)-slices.Index(order, b.Severity), crowded(a)-crowded(b))
	})
}

func newFault(kind *steps.Kind, at []*chart.Port, summary string) Fault {
	return Fault{steps.Finding{
		Kind: kind, Severity: kind.Severity, Status: kind.Status, Step: "fabric", Summary: summary, Fix: text.T(kind.ByHand),
	}, at}
}

func (f Fault) saw(evidence ...string) Fault {
	f.Evidence = append(slices.Clip(f.Evidence), evidence...)
	return f
}

// crowd is the number of like faults that become one. So many have one cause, and would bury the others.
const crowd = 8

// gathered makes one fault of a crowd. Each member gives a line of its evidence.
func gathered(faults []Fault, lines []string, summary string) []Fault {
	if len(faults) < crowd {
		return faults
	}
	all := Fault{Finding: faults[0].Finding}
	all.Summary, all.Evidence = summary, lines
	for _, fault := range faults {
		all.At = append(all.At, fault.At...)
	}
	return []Fault{all}
}

func summaries(faults []Fault) (lines []string) {
	for _, fault := range faults {
		lines = append(lines, fault.Summary)
	}
	return lines
}
