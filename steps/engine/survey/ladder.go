package survey

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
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
	// Status is OK, Warn, Failed or Unknown; or Skipped, where all that is known is that it held earlier.
	Status  steps.Status
	Finding *steps.Finding
}

// Ladders arranges the findings by port: each chosen port, and any other with a fault.
func (r Report) Ladders() []Ladder {
	faults := steps.Where(r.Findings(), func(f steps.Finding) bool { return f.Severity != steps.Info })
	var ladders []Ladder
	for _, port := range r.Env.AllPorts() {
		named := slices.ContainsFunc(faults, func(f steps.Finding) bool { return slices.Contains(f.Ports, port.ID) })
		// With no link anywhere every port is chosen, but an empty one is not worth a ladder beside a cause.
		bystander := !port.Linked() && !r.Env.Named(port) && len(faults) > 0 &&
			!slices.ContainsFunc(faults, func(f steps.Finding) bool { return f.Concerns(port) })
		if named || (r.Env.Chosen(port) && !bystander) {
			ladders = append(ladders, r.ladder(port, faults))
		}
	}
	return ladders
}

func (r Report) ladder(port *probe.Port, faults []steps.Finding) Ladder {
	ladder := Ladder{Port: port.Label(), State: steps.PortState(r.Latest(port)), unlinked: port.Unlinked()}
	for rung := range steps.RungCount {
		entry := LadderRung{Name: rung.String(), Status: steps.Unknown}
		for _, step := range r.Steps {
			for _, passed := range step.Passed {
				if passed.Port == port.ID && passed.Rung == rung {
					entry.Status, entry.Text = steps.OK, text.Clauses(entry.Text, passed.Text)
				}
			}
		}
		if earlier, found := r.recalled(port, rung); found && entry.Status == steps.Unknown {
			entry.Status, entry.Text = steps.Skipped, earlier
		}
		if i := slices.IndexFunc(faults, func(f steps.Finding) bool { return f.Kind.Rung == rung && f.Concerns(port) }); i >= 0 {
			entry.Finding, entry.Text = &faults[i], faults[i].Summary
			if entry.Status = steps.Warn; faults[i].Severity == steps.Error {
				entry.Status = steps.Failed
			}
		}
		if entry.Status != steps.Unknown || rung < steps.RungTraffic {
			ladder.Rungs = append(ladder.Rungs, entry)
		}
		if entry.Status == steps.Failed {
			break
		}
	}
	return ladder
}

func (r Report) recalled(port *probe.Port, rung steps.Rung) (text string, found bool) {
	for _, step := range r.Steps {
		for _, earlier := range step.Recalled {
			if earlier.Port == port.ID && earlier.Rung == rung {
				text, found = earlier.Text, true
			}
		}
	}
	return text, found
}
