package audit

import (
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
	"ibwizard/steps"
)

func hasMaster(subnet *chart.Subnet) bool { return len(subnet.InState(chart.Master)) > 0 }

// Manager says where one runs, and in which state.
func (r Report) Manager(manager chart.Manager) string {
	end := r.End(manager.Port)
	switch manager.State {
	case chart.Master:
		return text.F("the master is on %s, with priority %d", end, manager.Priority)
	case chart.Standby:
		return text.F("a standby is on %s, with priority %d", end, manager.Priority)
	case chart.Discovering:
		return text.F("a manager is starting on %s", end)
	case chart.Inactive:
		return text.F("a manager is turned off on %s", end)
	case chart.Silent:
	}
	return text.F("a manager on %s does not answer", end)
}

func (r Report) managers() (faults []Fault) {
	if !r.Walked() && neverConfigured(r.Chart) {
		fault := newFault(noMaster, nil, text.T("no port had an address when the file was made, so no subnet manager had been at work"))
		fault.Severity, fault.Status = steps.Warning, steps.Warn
		return []Fault{fault}
	}
	for _, subnet := range r.Chart.Subnets {
		switch masters := subnet.InState(chart.Master); {
		case len(masters) == 0:
			faults = append(faults, r.withoutMaster(subnet))
		case len(masters) > 1:
			var at []*chart.Port
			var ends, lines []string
			for _, master := range masters {
				at, ends, lines = append(at, master.Port), append(ends, r.End(master.Port)), append(lines, r.Manager(master))
			}
			faults = append(faults, newFault(twoMasters, at, text.F("the subnet managers on %s each act as the master", text.List(ends))).saw(lines...))
		}
	}
	return faults
}

func neverConfigured(c *chart.Chart) bool {
	cables := c.Cables()
	return len(cables) > 0 && !slices.ContainsFunc(cables, func(cable chart.Cable) bool { return cable.From.HasLID() || cable.To.HasLID() }) &&
		slices.ContainsFunc(c.Nodes, func(node *chart.Node) bool { return node.LID() != chart.NoLID })
}

func (r Report) withoutMaster(subnet *chart.Subnet) Fault {
	fault := newFault(noMaster, nil, text.T("the fabric has no master subnet manager"))
	if len(r.Chart.Subnets) > 1 {
		fault.Summary = text.F("the fabric behind %s has no master subnet manager", r.End(subnet.From))
	}
	for _, manager := range subnet.Managers {
		fault.Evidence, fault.At = append(fault.Evidence, r.Manager(manager)), append(fault.At, manager.Port)
	}
	if silent := subnet.InState(chart.Silent); len(silent) > 0 {
		fault.Fix = text.F("Restart the subnet manager on %s.", r.Name(silent[0].Port.Node))
	}
	if subnet.From.State != chart.Active {
		return fault.saw(text.F("%s is %s", r.End(subnet.From), subnet.From.State))
	}
	if subnet.Cut != nil || r.hasSilence(subnet) {
		fault.Severity, fault.Status = steps.Warning, steps.Warn
		fault.Summary = text.F("no master was found from %s; it may be among those that did not answer", r.End(subnet.From))
		fault.Fix = text.T("Ask for it with `sminfo`, before you start another.")
		return fault
	}
	return fault.saw(text.T("the ports are Active, as an earlier master left them"))
}

func (r Report) hasSilence(subnet *chart.Subnet) bool {
	return slices.ContainsFunc(r.Chart.Nodes, func(node *chart.Node) bool {
		return slices.ContainsFunc(node.Ports, func(port *chart.Port) bool { return port.Subnet == subnet && (port.Far == nil || node.Unread) })
	})
}

// isActive is true where the states are not known, too.
func isActive(cable chart.Cable) bool {
	return !slices.ContainsFunc(cable.Ends(), func(port *chart.Port) bool { return port.State == chart.Initializing || port.State == chart.Armed })
}

// unconfigured leaves out what follows from a missing master or a duplicate.
func (r Report) unconfigured(cables []chart.Cable, duplicates []Fault) []Fault {
	if !r.Walked() && neverConfigured(r.Chart) {
		return nil
	}
	twins := map[*chart.Node]bool{}
	for _, fault := range duplicates {
		for _, port := range fault.At {
			twins[port.Node] = true
		}
	}
	var faults []Fault
	var lines []string
	for _, cable := range cables {
		seen := r.notConfigured(cable)
		if len(seen) == 0 || twins[cable.From.Node] || twins[cable.To.Node] {
			continue
		}
		summary := text.F("no subnet manager has configured the link from %s", r.ends(cable))
		faults, lines = append(faults, newFault(unconfigured, cable.Ends(), summary).saw(seen...)), append(lines, r.ends(cable))
	}
	return gathered(faults, lines, text.F("no subnet manager has configured %d links", len(faults)))
}

// notConfigured goes by the states, and in a file by the addresses.
func (r Report) notConfigured(cable chart.Cable) (seen []string) {
	if r.Walked() && (isActive(cable) || !hasMaster(cable.From.Subnet)) {
		return nil
	}
	for _, port := range cable.Ends() {
		switch {
		case r.Walked() && port.State != 0:
			seen = append(seen, text.F("%s is %s; its GUID is %s", r.End(port), port.State, port.Addressed().GUID))
		case !r.Walked() && !port.HasLID() && port.Addressed().LID != chart.NoLID:
			seen = append(seen, text.F("%s has no LID", r.End(port.Addressed())))
		}
	}
	return seen
}
