package bandwidth

import (
	"fmt"
	"math"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// passMark is the share of the lowest limit that counts as reaching it.
const passMark = 0.9

// infiniBandEfficiency is the share of a link's data rate that the packets' headers leave.
const infiniBandEfficiency = 0.98

// smallestBulk is the message size from which the link, not the message rate, sets the pace.
const smallestBulk = 64 << 10

// limit is one ceiling on the way, in Gb/s.
type limit struct {
	kind string
	gbps float64
	// reached is the verdict on a result that gets there.
	reached text.Phrase
}

// The verdicts. They are stored with the results.
var (
	byLink   = text.Define("limited-by-link", "limited by the link (%s)")
	bySlot   = text.Define("limited-by-slot", "limited by the %s slot of %s on %s")
	byBridge = text.Define("limited-by-bridge", "limited by the %s bridge %s above %s on %s")
	noLimit  = text.Define("limits-unknown", "neither the link's rate nor the slot is known")
	byTCP    = text.Define("limited-by-tcp",
		"TCP is bound by the processor and the MTU before the link; check those, or try more streams")
	byMessages = text.Define("limited-by-messages", "small messages are bound by the message rate, not by the link; try --size 1M over RC")
	byAtomics  = text.Define("limited-by-atomics",
		"atomic operations move 8 bytes each, so they are bound by the message rate; write_bw measures the link")
	byLoss = text.Define("limited-by-loss",
		"%s%% of what the link and the slots allow: packets were lost and sent again (%s), as without flow control")
	tooLow     = text.Define("below-limits", "%s%% of what the link and the slots allow; check the processor's load and governor, and NUMA")
	tooLowHere = text.Define("below-near-limits",
		"%s%% of what the link and this slot allow; check the processor's load and governor, NUMA, and the far host's slot")
)

func linkLimit(port *probe.Port) limit {
	efficiency := infiniBandEfficiency
	if link := port.Link(); port.Layer == probe.Ethernet && link != nil {
		// RoCE's packets are the largest power of two that fits the MTU, each with 82 bytes around it.
		payload := 256.0
		for payload < 4096 && payload*2 <= float64(link.MTU-96) {
			payload *= 2
		}
		efficiency = payload / (payload + 82)
	}
	return limit{"link", efficiency * port.Rate.DataGbps(), byLink.With(port.Rate.String())}
}

func slotLimit(port *probe.Port) limit {
	pcie, card, host := port.PCIe(), probe.ShortName("", port.Card.PCI), hostName(port.Host())
	reached := bySlot.With(pcie.Narrowest.String(), card, host)
	if pcie.Upstream {
		reached = byBridge.With(pcie.Narrowest.String(), pcie.Slot, card, host)
	}
	return limit{"pcie", pcie.Narrowest.PayloadGbps(), reached}
}

func hostName(host *probe.Host) string {
	if host.Name() == "" && host.Hostname() != "" {
		return host.Hostname()
	}
	return host.Label()
}

// lowest finds the tightest limit of a kind, or of any, over some ports. Its kind is empty where none is known.
func lowest(ports []*probe.Port, kinds ...func(*probe.Port) limit) limit {
	var tightest limit
	for _, port := range ports {
		for _, kind := range kinds {
			if l := kind(port); l.gbps > 0 && (tightest.kind == "" || l.gbps < tightest.gbps) {
				tightest = l
			}
		}
	}
	return tightest
}

func (t trial) judge(m *steps.Measurement, seen lap) {
	ceiling := lowest(t.ends(), linkLimit, t.slotsLimit)
	if t.bothWays {
		ceiling.gbps *= 2
	}
	// Two ports of one card share its slot, which carries each byte both ways.
	oneCard := t.to != nil && t.to.Card == t.from.Card
	if shared := t.slotsLimit(t.from); t.bothWays && oneCard && shared.gbps > 0 && shared.gbps < ceiling.gbps {
		ceiling = shared
	}
	m.ExpectedGbps, m.LimitedBy = math.Round(ceiling.gbps*10)/10, "unknown"
	share := fmt.Sprintf("%.0f", 100*m.Gbps/ceiling.gbps)
	switch {
	case ceiling.kind == "":
		m.Why = noLimit.With()
	case m.Gbps >= passMark*ceiling.gbps:
		m.LimitedBy, m.Why = ceiling.kind, ceiling.reached
	case t.overIP:
		m.Why = byTCP.With()
	case seen.losses(t) != "":
		m.Low, m.Why = t.bulk && m.Bytes >= smallestBulk, byLoss.With(share, seen.losses(t))
	case t.name == "atomic_bw":
		m.Why = byAtomics.With()
	case !t.bulk || m.Bytes < smallestBulk:
		m.Why = byMessages.With()
	case t.to == nil:
		m.Low, m.Why = true, tooLowHere.With(share)
	default:
		m.Low, m.Why = true, tooLow.With(share)
	}
	m.Verdict = m.Why.String()
}
