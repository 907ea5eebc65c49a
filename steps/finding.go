package steps

import (
	"cmp"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
)

// Severity says how much a finding matters.
type Severity string

// The severities, worst first.
const (
	Error   Severity = "error"
	Warning Severity = "warning"
	Info    Severity = "info"
)

func (s Severity) rank() int { return slices.Index([]Severity{Error, Warning, Info}, s) }

// Rung is one condition for a working port. Each rests on those before it.
type Rung int

// The rungs of the doctor's ladder.
const (
	RungCard Rung = iota
	RungDriver
	RungCable
	RungMode
	RungManager
	RungAddress
	RungTraffic
	RungCount
)

func (r Rung) String() string {
	return text.T([...]string{"Card", "Driver", "Cable", "Mode", "Subnet manager", "Address", "Traffic"}[r])
}

// Kind is one named cause. Its code is a contract, and its texts make the page of findings.
type Kind struct {
	Code     string
	Severity Severity
	// Status is what it makes of its step: Todo where the step's plan mends it.
	Status Status
	Rung   Rung
	// HiddenBy has the codes of its causes, of this step or an earlier one. Where one is found, port by port, this is not shown.
	HiddenBy []string
	// Aside kinds do not decide whether a port works, so the doctor only mentions them.
	Aside bool
	// Watched kinds are mended by hand while the host runs, so the doctor watches the port meanwhile.
	Watched bool
	// Symptom is what shows, Cause why it matters, and ByHand how to mend it without ibwizard.
	Symptom, Cause, ByHand string
}

// Finding is a Kind as seen on one host, card or port.
type Finding struct {
	Kind     *Kind
	Severity Severity
	Status   Status
	Step     string
	Host     string
	Card     string
	// Ports are all that it holds for. The first is the one that it is filed under.
	Ports    []probe.PortID
	Summary  string
	Evidence []string
	Expected string
	Fix      string
}

// OnHost starts a finding about a whole host.
func (k *Kind) OnHost(host *probe.Host, format string, args ...any) Finding {
	return Finding{
		Kind: k, Severity: k.Severity, Status: k.Status, Host: host.Name(), Summary: text.F(format, args...), Fix: text.T(k.ByHand),
	}
}

// OnCard starts a finding about a card.
func (k *Kind) OnCard(card *probe.Card, format string, args ...any) Finding {
	finding := k.OnHost(card.Host, format, args...)
	finding.Card = card.PCI
	return finding
}

// OnPort starts a finding about a port.
func (k *Kind) OnPort(port *probe.Port, format string, args ...any) Finding {
	return k.OnCard(port.Card, format, args...).Also(port)
}

// Also adds ports that share the cause.
func (f Finding) Also(ports ...*probe.Port) Finding {
	for _, port := range ports {
		if !slices.Contains(f.Ports, port.ID) {
			f.Ports = append(slices.Clip(f.Ports), port.ID)
		}
	}
	return f
}

// Saw adds a line of evidence.
func (f Finding) Saw(format string, args ...any) Finding {
	f.Evidence = append(slices.Clip(f.Evidence), text.F(format, args...))
	return f
}

// Wanted says what should have been seen.
func (f Finding) Wanted(format string, args ...any) Finding {
	f.Expected = text.F(format, args...)
	return f
}

// Do replaces the general advice with one for this case.
func (f Finding) Do(format string, args ...any) Finding {
	f.Fix = text.F(format, args...)
	return f
}

// As changes the weight, for a case that matters more or less than is usual for its kind.
func (f Finding) As(severity Severity, status Status) Finding {
	f.Severity, f.Status = severity, status
	return f
}

// Concerns reports whether the finding bears on a port.
func (f Finding) Concerns(port *probe.Port) bool {
	if len(f.Ports) > 0 {
		return slices.Contains(f.Ports, port.ID)
	}
	return f.Host == port.ID.Host && (f.Card == "" || f.Card == port.Card.PCI)
}

// Fixable reports a fault that its step's plan mends.
func (f Finding) Fixable() bool { return f.Status == Todo && f.Severity != Info }

// SortFindings puts the worst first, and among equals the cause before what rests on it.
func SortFindings(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Severity.rank(), b.Severity.rank()), cmp.Compare(a.Kind.Rung, b.Kind.Rung))
	})
}
