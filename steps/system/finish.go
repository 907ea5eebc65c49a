package system

import (
	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/services"
)

// BringBack plans what a card's reset took from the ports that have kept their mode, and the opensm that it stopped.
func BringBack(host *probe.Host, entry exec.Entry) exec.Plan {
	var plan exec.Plan
	for _, port := range host.Ports() {
		plan = append(plan, BringLinkBack(port, entry)...)
	}
	return append(plan, services.RestartStopped(steps.Undoing{Host: host, Entry: entry})...)
}

// BringLinkBack is BringBack for one interface. Unlike an undo, it takes nothing down.
func BringLinkBack(port *probe.Port, entry exec.Entry) exec.Plan {
	state, saved := links.Saved(entry, port)
	wasInfiniBand := state.Mode != ""
	if !saved || port.Link() == nil || wasInfiniBand != (port.Layer == probe.InfiniBand) {
		return nil
	}
	state.Up = state.Up || port.Link().Up
	return state.Restore(port)
}

// ForeseeReset stands for the restart that --restart-driver makes of a card, once a change waits for one.
func ForeseeReset(env steps.Env, card *probe.Card) exec.Plan {
	if !steps.MayRestart.Get(env) || card.Host.InVM() || !card.CanReset() {
		return nil
	}
	return exec.Plan{{Host: card.Host.Name(), Cuts: Netdevs(card)}}
}
