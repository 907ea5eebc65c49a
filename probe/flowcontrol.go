package probe

import "ibwizard/exec"

// FlowControl is how an Ethernet port holds its far end back. Each part has the reason why it could not be read, if any.
type FlowControl struct {
	Pause            exec.Pause
	PFC              exec.PFC
	PauseErr, PFCErr error
}

// FlowControl needs neither root nor a tool. Only an Ethernet port with an interface has it.
func (p *Port) FlowControl() (flow FlowControl, applies bool) {
	if p.Layer != Ethernet || p.Netdev == "" {
		return flow, false
	}
	flow.Pause, flow.PauseErr = p.Host().Pause(p.Netdev)
	flow.PFC, flow.PFCErr = p.Host().PFC(p.Netdev)
	return flow, true
}

// Priorities lists those with PFC.
func (f FlowControl) Priorities() []int {
	var priorities []int
	for priority := range 8 {
		if f.PFC.Enabled&(1<<priority) != 0 {
			priorities = append(priorities, priority)
		}
	}
	return priorities
}
