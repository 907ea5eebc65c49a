package system

import (
	"context"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

// mlxfwreset returns once it has bound the driver. The interfaces come seconds later, and the links later still.
const (
	interfaceLimit = 30 * time.Second
	linkLimit      = 30 * time.Second
)

// awaitInterfaces waits for what the rest of the plan works on.
func awaitInterfaces(card *probe.Card, keepsMode func(*probe.Port) bool) *exec.Wait {
	isAway := func(before *probe.Port) bool {
		now := before.Again()
		getsInterface := before.Netdev != ""
		if !keepsMode(before) {
			getsInterface = now.Layer == probe.Ethernet || !card.Host.ModuleMissing("ib_ipoib")
		}
		return (before.State != "" && now.State == "") || (getsInterface && now.Netdev == "")
	}
	return &exec.Wait{
		For: text.F("the interfaces of %s", card.Label()), Limit: interfaceLimit, Optional: true,
		Done: func(context.Context) bool { return !slices.ContainsFunc(card.Ports, isAway) },
	}
}

// awaitedCards has the labels of those whose interfaces an undo has waited for.
type awaitedCards []string

// awaitOwedInterfaces is for an undo that follows hard on a run which was cut off at the card's restart.
func awaitOwedInterfaces(env steps.Env, card *probe.Card, entry exec.Entry) exec.Plan {
	awaited := steps.Noted[awaitedCards](env)
	if port := lacksInterface(card.Host, entry); port == nil || port.Card != card || slices.Contains(*awaited, card.Label()) {
		return nil
	}
	wait := services.Settle()
	wait.Until = &exec.Wait{
		For: text.F("the interfaces of %s", card.Label()), Limit: interfaceLimit, Optional: true,
		Done: func(context.Context) bool { return lacksInterface(card.Host.Again(), entry) == nil },
	}
	// The second one lets udev name them.
	return exec.Plan{wait, services.Settle()}.On(card.Host.Name()).Then(func() { *awaited = append(*awaited, card.Label()) })
}

// awaitLinks comes after the last restart, since the cards may be the two ends of one cable.
// It waits for each link that there was, and for one among the ports that have another mode now.
func awaitLinks(cards []*probe.Card, keepsMode func(*probe.Port) bool) exec.Change {
	var linked, switched []*probe.Port
	for _, card := range cards {
		for _, port := range card.Ports {
			if !keepsMode(port) {
				switched = append(switched, port)
			} else if port.Linked() {
				linked = append(linked, port)
			}
		}
	}
	change := services.Settle()
	change.Host = cards[0].Host.Name()
	change.Until = &exec.Wait{For: text.T("a link"), Limit: linkLimit, Optional: true, Done: func(context.Context) bool {
		allAreBack := !slices.Contains(probe.Each(linked, hasTrained), false)
		return allAreBack && (len(switched) == 0 || slices.Contains(probe.Each(switched, hasTrained), true))
	}}
	return change
}

// hasTrained is also true for an Ethernet interface that is down, which gets no link however long one waits.
func hasTrained(before *probe.Port) bool {
	now := before.Again()
	return now.Linked() || (now.Layer == probe.Ethernet && now.Link() != nil && !now.Link().Up)
}
