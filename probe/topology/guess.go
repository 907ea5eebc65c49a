package topology

import (
	"maps"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
)

// Reason is what a cable on the map rests on.
type Reason int

// The reasons. All but Answered are guesses.
const (
	OnlyCandidate Reason = iota
	Answered
	Named
	OtherHost
	SharedSubnet
	SameCage
)

func (r Reason) String() string {
	switch r {
	case Answered:
		return text.T("the far end answered")
	case Named:
		return text.T("the port was named")
	case OtherHost:
		return text.T("it is the only port of another host that fits")
	case SharedSubnet:
		return text.T("the two have addresses in one subnet")
	case SameCage:
		return text.T("the two have the same number on their cards")
	}
	return text.T("no other port fits")
}

// hint narrows down the ports that may be at the other end. One that no port meets is passed over.
type hint struct {
	reason  Reason
	favours func(near, far *probe.Port) bool
}

func onOtherHost(near, far *probe.Port) bool { return near.Host() != far.Host() }

func inSameCage(near, far *probe.Port) bool { return near.Cage == far.Cage }

// likeTwins pairs the functions of two physical ports in their order. Any would do, since they share the cable.
func likeTwins(near, far *probe.Port) bool {
	return len(near.Twins()) > 0 && len(far.Twins()) > 0 && near.TwinRank() == far.TwinRank()
}

func (g *Graph) hintsForLinks() []hint {
	return []hint{
		{Named, func(near, far *probe.Port) bool { return g.named(near) && g.named(far) }},
		{OtherHost, onOtherHost},
		{SharedSubnet, ShareSubnet},
		{Named, func(_, far *probe.Port) bool { return g.named(far) }},
		{SameCage, inSameCage},
		{SameCage, likeTwins},
	}
}

var hintsForDarkPorts = []hint{{SameCage, inSameCage}, {OtherHost, onOtherHost}, {SameCage, likeTwins}}

// mayBeLinked rules out what cannot be one working cable.
func mayBeLinked(near, far *probe.Port) bool {
	ratesDiffer := near.Rate.Gbps > 0 && far.Rate.Gbps > 0 && near.Rate.Gbps != far.Rate.Gbps
	statesDiffer := (near.State == probe.Active) != (far.State == probe.Active)
	return near.Layer == far.Layer && !ratesDiffer && !statesDiffer && !shareMaster(near, far) && !near.IsTwinOf(far)
}

// shareMaster reports two members of one bond or bridge. A cable between them would be a loop.
func shareMaster(a, b *probe.Port) bool {
	if a.Host() != b.Host() || a.Link() == nil || b.Link() == nil {
		return false
	}
	return a.Link().Master != "" && a.Link().Master == b.Link().Master
}

// mayBeCabled has nothing to go by but the habit of joining like-numbered ports of two cards.
func mayBeCabled(near, far *probe.Port) bool { return near.Card != far.Card && inSameCage(near, far) }

// guess pairs up the ports that have no cable yet. Two ports that choose each other come first, and leave the field to the rest.
func (c cabling) guess(ports []*probe.Port, fits func(near, far *probe.Port) bool, hints []hint) {
	free := func(port *probe.Port) bool {
		_, mapped := c[port]
		return !mapped
	}
	for {
		choices := cabling{}
		open := filter(ports, free)
		for _, near := range open {
			candidates := filter(open, func(far *probe.Port) bool { return far != near && fits(near, far) })
			if cable, found := choose(near, candidates, hints); found {
				choices[near] = cable
			}
		}
		mutual := filter(open, func(port *probe.Port) bool { return choices[choices[port].Far.Port].Far.Port == port })
		if len(mutual) == 0 {
			maps.Copy(c, choices)
			return
		}
		for _, port := range mutual {
			c[port] = choices[port]
		}
		// What is left over within one host, once its cables to the others are known, is no pair for that alone.
		if slices.ContainsFunc(mutual, func(port *probe.Port) bool { return onOtherHost(port, c[port].Far.Port) }) {
			fits = both(fits, onOtherHost)
		}
	}
}

func both(first, second func(near, far *probe.Port) bool) func(near, far *probe.Port) bool {
	return func(near, far *probe.Port) bool { return first(near, far) && second(near, far) }
}

// choose finds the one candidate that the hints leave. Its reason is the hint that decided, or else the first that it meets.
func choose(near *probe.Port, candidates []*probe.Port, hints []hint) (Cable, bool) {
	why := OnlyCandidate
	for _, h := range hints {
		favoured := filter(candidates, func(far *probe.Port) bool { return h.favours(near, far) })
		if len(favoured) == 0 {
			continue
		}
		if len(favoured) < len(candidates) || why == OnlyCandidate {
			why = h.reason
		}
		candidates = favoured
	}
	if len(candidates) != 1 {
		return Cable{}, false
	}
	return Cable{Near: near, Far: End{Port: candidates[0]}, Why: why}, true
}
