package system

import (
	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/services"
)

// Finish is BringBack after a run that was cut off. It fails while an interface that is owed something is not there.
func Finish(host *probe.Host, entry exec.Entry) (exec.Plan, error) {
	// A reset may have ended only a moment ago.
	host.Await(interfaceLimit, func() bool { return lacksInterface(host.Again(), entry) == nil })
	host.Query(exec.Run("udevadm", "settle", "--timeout=15")) // the interfaces may not have their names yet
	host = host.Again()
	if port := lacksInterface(host, entry); port != nil {
		return nil, text.Errorf("%s has no interface since its card was reset; `dmesg` may say why, and a reboot brings it back", port.Label())
	}
	return BringBack(host, entry), nil
}

func lacksInterface(host *probe.Host, entry exec.Entry) *probe.Port {
	return steps.First(host.Ports(), func(port *probe.Port) bool {
		state, saved := links.Saved(entry, port)
		keptMode := (state.Mode != "") == (port.Layer == probe.InfiniBand)
		return saved && state.Up && keptMode && port.Link() == nil
	})
}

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
