package linktype

import (
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
)

// judgeBesideSwitches judges the cables that no change of mode bears on.
// What a cable shows in the old mode says nothing about the new one, but only of that cable.
func judgeBesideSwitches(env steps.Env, switching []*probe.Port, ofLinks []steps.Finding, result *steps.Result) {
	excused := slices.Clone(switching)
	linkToCome := false
	for _, port := range switching {
		if far := env.Map.Across(port); far != nil {
			excused = append(excused, far)
		}
		far := env.Map.Facing(port)
		if !port.Unlinked() || !mayGainLink(env, port, far, switching) {
			continue
		}
		if far != nil {
			excused = append(excused, far)
		}
		linkToCome = linkToCome || far != nil || env.WillBeReplaced(port)
	}
	result.Find(steps.Where(ofLinks, func(f steps.Finding) bool { return !slices.ContainsFunc(excused, f.Concerns) })...)

	// A port that nobody means to use needs no link, once another is about to have one, or may have one on the same card.
	judgeUnlinked(env, steps.Where(env.AllPorts(), func(port *probe.Port) bool {
		siblingMayLink := slices.ContainsFunc(switching, func(p *probe.Port) bool {
			return p.Card == port.Card && p.Unlinked() && env.Map.Facing(p) == nil
		})
		idle := (linkToCome || siblingMayLink) && !expected(env, port)
		return port.Unlinked() && !slices.Contains(excused, port) && !idle
	}), result)
}

// mayGainLink is false where the likely other end stays in the very mode that the port is leaving.
func mayGainLink(env steps.Env, port, far *probe.Port, switching []*probe.Port) bool {
	return far == nil || far.Layer != port.Layer || slices.Contains(switching, far) || env.WillBeReplaced(port)
}
