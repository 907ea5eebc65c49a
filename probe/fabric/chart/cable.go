package chart

import "math/bits"

// Cable joins two ports. From is a switch's, where it has one.
type Cable struct{ From, To *Port }

// Join plugs a cable into two ports.
func Join(a, b *Port) { a.Far, b.Far = b, a }

// Cables lists each cable once.
func (c *Chart) Cables() []Cable {
	var cables []Cable
	listed := map[*Port]bool{}
	for _, switches := range []bool{true, false} {
		for _, node := range c.Nodes {
			for _, port := range node.Ports {
				if (node.Kind == Switch) == switches && port.Far != nil && !listed[port] {
					cables = append(cables, Cable{port, port.Far})
					listed[port.Far] = true
				}
			}
		}
	}
	return cables
}

// Ends are its two ports.
func (c Cable) Ends() []*Port { return []*Port{c.From, c.To} }

// Rate is the lower of what its ends say, which is the same on real hardware.
func (c Cable) Rate() Rate {
	if c.From.Rate.Gbps == 0 || c.To.Rate.Below(c.From.Rate) {
		return c.To.Rate
	}
	return c.From.Rate
}

// Internal reports the way to an aggregation node, which nobody can unplug.
func (c Cable) Internal() bool {
	return c.From.Node.Kind == Aggregation || c.To.Node.Kind == Aggregation
}

// Abilities are masks of widths and speeds.
type Abilities struct {
	// Widths is as in PortInfo.
	Widths byte
	// Speeds has a bit for each of laneSpeeds.
	Speeds uint16
}

// The bits of Abilities.
const (
	Width1X, Width4X, Width8X, Width12X, Width2X = 0x1, 0x2, 0x4, 0x8, 0x10

	SpeedQDR, SpeedFDR10, SpeedHDR = 0x4, 0x8, 0x40
)

// Rate is that of the highest speed and width in the masks. It is unknown where either is empty.
func (a Abilities) Rate() Rate {
	speed := bits.Len16(a.Speeds) - 1
	if speed < 0 || speed >= len(laneSpeeds) {
		return Rate{}
	}
	for _, width := range []struct {
		bit   byte
		lanes int
	}{{Width12X, 12}, {Width8X, 8}, {Width4X, 4}, {Width2X, 2}, {Width1X, 1}} {
		if a.Widths&width.bit != 0 {
			return RateOf(laneSpeeds[speed].name, width.lanes)
		}
	}
	return Rate{}
}

// Shared is what two ends have in common on a usual cable, which has four lanes.
func (a Abilities) Shared(other Abilities) Abilities {
	return Abilities{a.Widths & other.Widths &^ (Width8X | Width12X), a.Speeds & other.Speeds}
}

// Promise is the rate that a card with these abilities is sure to reach.
// From HDR on, cards of half the rate show the same masks as full ones, so that is two lanes.
func (a Abilities) Promise() Rate {
	best := a.Rate()
	if a.Speeds >= SpeedHDR && best.Lanes > 2 {
		return RateOf(best.Name, 2)
	}
	return best
}
