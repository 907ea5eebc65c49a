package survey

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// Untried says what the doctor could not try, a sentence each. Where it is empty, packets have just crossed every working link.
func (r Report) Untried() []string {
	if !r.Env.Doctor {
		return nil
	}
	var sentences []string
	accounted := map[probe.PortID]bool{}
	for _, step := range r.Steps {
		for _, untried := range step.Untried {
			if accounted[untried.Port] = true; !slices.Contains(sentences, text.Clean(untried.Why)) {
				sentences = append(sentences, text.Clean(untried.Why))
			}
		}
		for _, passed := range step.Passed {
			accounted[passed.Port] = accounted[passed.Port] || passed.Rung == steps.RungTraffic
		}
	}
	silent := steps.Where(r.Env.Ports, func(port *probe.Port) bool {
		faulty := slices.ContainsFunc(r.Findings(), func(f steps.Finding) bool { return f.Severity == steps.Error && f.Concerns(port) })
		return r.Latest(port).State == probe.Active && !accounted[port.ID] && !faulty
	})
	if len(silent) > 0 {
		sentences = append(sentences, text.F("No traffic was sent over %s.", steps.Labels(silent)))
	}
	return sentences
}

// SawOneEnd says that a cable leaves this host for one that was not looked at. It is empty where that is not so.
func (r Report) SawOneEnd() string {
	leaves := func(port *probe.Port) bool { return r.Env.Map.Across(port) == nil }
	switch {
	case len(r.Env.Hosts) != 1 || !slices.ContainsFunc(r.Env.Ports, leaves):
		return ""
	case r.Env.LastPeer != "" && r.Env.Doctor:
		return text.F("Only this end was seen. `ibwizard doctor --peer %s` looks at both.", exec.Quote(r.Env.LastPeer))
	case r.Env.LastPeer != "":
		return text.F("Only this end was seen. Add `--peer %s` for both.", exec.Quote(r.Env.LastPeer))
	case r.Env.Doctor && slices.ContainsFunc(r.Env.Ports, func(port *probe.Port) bool { return port.Linked() && leaves(port) }):
		return text.T("Only this end was seen. With --peer and the other host's name, the doctor looks at both.")
	}
	return ""
}
