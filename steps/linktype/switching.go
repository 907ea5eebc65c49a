package linktype

import (
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
)

// besideSwitches keeps the cable findings that no change of mode bears on.
// What a cable shows in the old mode says nothing about the new one, but only of that cable.
func besideSwitches(env steps.Env, switching []*probe.Port, linked []steps.Finding) []steps.Finding {
	dark := steps.Where(env.AllPorts(), (*probe.Port).Unlinked)
	excused := slices.Clone(switching)
	linkToCome := false
	for _, port := range switching {
		if other, _ := env.OtherEnd(port); other != nil {
			excused = append(excused, other)
		}
		if other := facing(port, dark); port.Unlinked() && mayGainLink(env, port, other, switching) {
			excused = append(excused, other)
			linkToCome = linkToCome || other != nil || env.ModeWillChange(port)
		}
	}
	// A port that nobody means to use needs no link, once another is about to have one, or may on its own card.
	judged := steps.Where(dark, func(port *probe.Port) bool {
		sibling := slices.ContainsFunc(switching, func(p *probe.Port) bool {
			return p.Card == port.Card && p.Unlinked() && facing(p, dark) == nil
		})
		idle := (linkToCome || sibling) && !expected(env, port)
		return !slices.Contains(excused, port) && !idle
	})
	var result steps.Result
	result.Find(steps.Where(linked, func(f steps.Finding) bool {
		return !slices.ContainsFunc(excused, func(port *probe.Port) bool { return port != nil && f.Concerns(port) })
	})...)
	judgeUnlinked(env, judged, &result)
	return result.Findings
}

// mayGainLink is false where the likely other end stays in the very mode that the port is leaving.
func mayGainLink(env steps.Env, port, other *probe.Port, switching []*probe.Port) bool {
	return other == nil || other.Layer != port.Layer || slices.Contains(switching, other) || env.ModeWillChange(port)
}
