package audit

import (
	"cmp"
	"maps"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
)

// shortfall says what a cable should run at. The zero value is a cable that is fast enough.
type shortfall struct {
	wanted chart.Rate
	why    string
	// excuse says why the rate may be right all the same.
	excuse string
}

// model is what makes nodes alike.
type model struct {
	kind     chart.Kind
	deviceID uint16
}

// likeness is what makes cables alike. Those on two lanes are a kind of their own, since a split port has no more.
type likeness struct {
	from, to model
	twoLanes bool
}

func likenessOf(cable chart.Cable) likeness {
	from, to := model{cable.From.Node.Kind, cable.From.Node.DeviceID}, model{cable.To.Node.Kind, cable.To.Node.DeviceID}
	if from.kind == to.kind && from.deviceID > to.deviceID {
		from, to = to, from
	}
	return likeness{from, to, cable.Rate().Lanes == 2}
}

// tally counts cables by their rate.
type tally map[chart.Rate]int

func (t tally) total() (total int) {
	for _, count := range t {
		total += count
	}
	return total
}

// usual is the commonest rate, or the faster of two.
func (t tally) usual() (usual chart.Rate) {
	for rate, count := range t {
		if cmp.Or(count-t[usual], cmp.Compare(rate.DataGbps(), usual.DataGbps()), cmp.Compare(rate.Name, usual.Name)) > 0 {
			usual = rate
		}
	}
	return usual
}

// neighbourhood has the rates of like cables: at each switch, and under nil in the whole fabric.
type neighbourhood map[*chart.Node]map[likeness]tally

func newNeighbourhood(cables []chart.Cable) neighbourhood {
	n := neighbourhood{}
	for _, cable := range cables {
		if cable.Rate().Lanes <= 1 { // however many there are, they are not the usual
			continue
		}
		like := likenessOf(cable)
		for _, node := range append(switchesOf(cable), nil) {
			if n[node] == nil {
				n[node] = map[likeness]tally{}
			}
			if n[node][like] == nil {
				n[node][like] = tally{}
			}
			n[node][like][cable.Rate()]++
		}
	}
	return n
}

func switchesOf(cable chart.Cable) []*chart.Node {
	ends := slices.Compact([]*chart.Node{cable.From.Node, cable.To.Node})
	return slices.DeleteFunc(ends, func(node *chart.Node) bool { return node.Kind != chart.Switch })
}

// fewestAlike is how many cables it takes, with the one in question, to know what is usual.
const fewestAlike = 3

// usualFor asks the cable's own switches first, since one rack may be older than the others.
func (n neighbourhood) usualFor(cable chart.Cable, like likeness) (usual chart.Rate, known bool) {
	for _, places := range [][]*chart.Node{switchesOf(cable), {nil}} {
		for _, node := range places {
			if rates := n[node][like]; rates.total() >= fewestAlike && (!known || usual.Below(rates.usual())) {
				usual, known = rates.usual(), true
			}
		}
		if known {
			break
		}
	}
	return usual, known
}

// fastestNear is the best rate among the like cables, or where there is no other among those of the cable's switch.
func (n neighbourhood) fastestNear(cable chart.Cable) (fastest chart.Rate) {
	tallies := []tally{n[nil][likenessOf(cable)]}
	if tallies[0].total() < 2 {
		tallies = slices.Collect(maps.Values(n[cable.From.Node]))
	}
	for _, rates := range tallies {
		for rate := range rates {
			if fastest.Gbps == 0 || fastest.Below(rate) {
				fastest = rate
			}
		}
	}
	return fastest
}

func (n neighbourhood) shortfallOf(cable chart.Cable) shortfall {
	rate, like := cable.Rate(), likenessOf(cable)
	able := builtFor(cable.From).Shared(builtFor(cable.To)).Rate()
	if atItsBest := able.Gbps > 0 && !rate.Below(able); atItsBest || rate.Gbps == 0 {
		return shortfall{}
	}
	// What a port is allowed counts, and not what it supports: a limit that all cables share was set on purpose.
	if allowed := cable.From.Enabled.Shared(cable.To.Enabled).Promise(); rate.Below(allowed) && !like.twoLanes {
		return shortfall{wanted: n.higher(cable, allowed, able), why: text.F("both ends can do %s", n.higher(cable, allowed, able))}
	}
	usual, known := n.usualFor(cable, like)
	switch everywhere := n[nil][like]; {
	case rate.Lanes == 1:
		return n.onOneLane(cable)
	case known && rate.Below(usual):
		return likeOthers(usual)
	case rate.Name == "SDR" && rate.Below(n.fastestNear(cable)) && n.fastestNear(cable).Name != "SDR":
		return shortfall{wanted: n.fastestNear(cable), why: text.F("SDR is the speed at which a link starts, and others reach %s", n.fastestNear(cable))}
	case like.twoLanes:
		return n.onTwoLanes(cable)
	case everywhere.total() >= fewestAlike && rate.Below(everywhere.usual()):
		short := likeOthers(everywhere.usual())
		short.excuse = text.T("That is the usual rate on its switch, which may be cabled for less.")
		return short
	}
	return shortfall{}
}

func (n neighbourhood) onOneLane(cable chart.Cable) shortfall {
	like := likenessOf(cable)
	for _, like.twoLanes = range []bool{false, true} {
		if usual := n[nil][like].usual(); cable.Rate().Below(usual) {
			return likeOthers(usual)
		}
	}
	return shortfall{wanted: chart.RateOf(cable.Rate().Name, 4), why: text.T("it uses only one of its lanes")}
}

// builtFor is what a port could do with another cable. The ports of one switch are built alike, whatever each claims.
func builtFor(port *chart.Port) chart.Abilities {
	able := port.Supported
	for i := 0; port.Node.Kind == chart.Switch && i < len(port.Node.Ports); i++ {
		able.Speeds |= port.Node.Ports[i].Supported.Speeds
	}
	return able
}

// higher takes the like cables' rate where the ends can do that, since a promise is only the least.
func (n neighbourhood) higher(cable chart.Cable, promised, able chart.Rate) chart.Rate {
	if usual, _ := n.usualFor(cable, likenessOf(cable)); promised.Below(usual) && !able.Below(usual) {
		return usual
	}
	return promised
}

func likeOthers(usual chart.Rate) shortfall {
	return shortfall{wanted: usual, why: text.F("the cables like it run at %s", usual)}
}

// onTwoLanes judges what is a split port, unless it is the only one on switches that are not split.
func (n neighbourhood) onTwoLanes(cable chart.Cable) shortfall {
	allowed := cable.From.Enabled.Shared(cable.To.Enabled).Promise()
	if halved := chart.RateOf(allowed.Name, 2); cable.Rate().Below(halved) {
		return shortfall{wanted: halved, why: text.F("both ends can do %s", halved)}
	}
	for _, node := range switchesOf(cable) {
		if !isUnsplit(node) || slices.ContainsFunc(node.Ports, func(port *chart.Port) bool {
			return port.Rate.Lanes == 2 && port != cable.From && port != cable.To
		}) {
			return shortfall{}
		}
	}
	onFour := likenessOf(cable)
	onFour.twoLanes = false
	usual, _ := n.usualFor(cable, onFour)
	if !cable.Rate().Below(usual) {
		return shortfall{}
	}
	short := likeOthers(usual)
	if cable.To.Node.Kind != chart.Switch {
		short.excuse = text.T("Two lanes are right for a card of half the rate.")
	}
	return short
}

// isUnsplit knows Quantum and Quantum-2, which show twice the ports when they may be split.
func isUnsplit(node *chart.Node) bool {
	const quantum, quantum2 = 0xd2f0, 0xd2f2
	return node.PortCount <= map[uint16]int{quantum: 41, quantum2: 65}[node.DeviceID]
}
