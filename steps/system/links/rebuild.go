package links

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// RebuildCard plans the interfaces of the ports that keep their mode, and says in sentences what will not come back.
func RebuildCard(card *probe.Card, keepsMode func(*probe.Port) bool) (plan exec.Plan, notes []string) {
	replaced := steps.Where(card.Ports, func(port *probe.Port) bool { return !keepsMode(port) })
	losesSource := func(route exec.Route) bool {
		return slices.ContainsFunc(replaced, func(port *probe.Port) bool { return Capture(port).holds(route.Source) })
	}
	rebuilder := restorer{anew: true}
	for _, port := range card.Ports {
		state := Capture(port)
		if keepsMode(port) {
			state = state.withoutRoutes(port.Netdev, losesSource)
			rebuilder.rebuild(port.Netdev, state)
		} else if settings := state.describe(port.Netdev); len(settings) > 0 {
			notes = append(notes, text.F("%s gets a new interface with its new mode, and loses %s.", port.Label(), text.List(settings)))
			if len(state.Addresses) > 0 {
				notes = append(notes, text.T("`ibwizard run ip` gives the new interface an address again."))
			}
		}
		if lost := state.allLost(); len(lost) > 0 {
			notes = append(notes, text.F("Restarting the card also ends %s, which neither this run nor `ibwizard undo` brings back; "+
				"set up again what does not return by itself.", text.List(lost)))
		}
	}
	return rebuilder.plan(), notes
}
