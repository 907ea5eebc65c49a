package steps

import (
	"slices"

	"ibwizard/probe"
)

// Ladder is the doctor's view of one port: its rungs, up to the first that is broken.
type Ladder struct {
	Port, State string
	Rungs       []LadderRung
	unlinked    bool
}

// LadderRung holds, is broken, or has not been read.
type LadderRung struct {
	Name, Text string
	// Status is OK, Warn, Failed or Unknown.
	Status  Status
	Finding *Finding
}

// Ladders arranges the findings by port: each chosen port, and any other with a fault.
func (r Report) Ladders() []Ladder {
	faults := Where(r.Findings(), func(f Finding) bool { return f.Severity != Info })
	var ladders []Ladder
	for _, port := range r.Env.AllPorts() {
		named := slices.ContainsFunc(faults, func(f Finding) bool { return slices.Contains(f.Ports, port.ID) })
		// With no link anywhere every port is chosen, but an empty one is not worth a ladder beside a cause.
		bystander := !port.Linked() && !r.Env.Named(port) && len(faults) > 0 &&
			!slices.ContainsFunc(faults, func(f Finding) bool { return f.Concerns(port) })
		if named || (r.Env.Chosen(port) && !bystander) {
			ladders = append(ladders, r.ladder(port, faults))
		}
	}
	return ladders
}

func (r Report) ladder(port *probe.Port, faults []Finding) Ladder {
	ladder := Ladder{Port: port.Label(), State: PortState(r.Latest(port)), unlinked: port.Unlinked()}
	for rung := range rungCount {
		entry := LadderRung{Name: rung.String(), Status: Unknown}
		for _, step := range r.Steps {
			for _, passed := range step.Passed {
				if passed.Port == port.ID && passed.Rung == rung {
					entry.Status, entry.Text = OK, passed.Text
				}
			}
		}
		if i := slices.IndexFunc(faults, func(f Finding) bool { return f.Kind.Rung == rung && f.Concerns(port) }); i >= 0 {
			entry.Finding, entry.Text = &faults[i], faults[i].Kind.Code
			entry.Status = map[Severity]Status{Error: Failed, Warning: Warn}[faults[i].Severity]
		}
		if entry.Status != Unknown || rung < RungTraffic {
			ladder.Rungs = append(ladder.Rungs, entry)
		}
		if entry.Status == Failed {
			break
		}
	}
	return ladder
}
