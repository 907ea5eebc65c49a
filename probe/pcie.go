package probe

import (
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec/text"
)

// PCIeLink is the speed and width of one hop. The zero value is "unknown".
type PCIeLink struct {
	GTs   float64
	Width int
}

// ParsePCIeLink reads the two sysfs files, in their old and new spellings.
func ParsePCIeLink(speed, width string) PCIeLink {
	number, _, _ := strings.Cut(speed, " ")
	gts, err := strconv.ParseFloat(number, 64)
	lanes, _ := strconv.Atoi(width)
	if err != nil || !slices.Contains(pcieGenerations, gts) || lanes < 1 || lanes > 32 {
		return PCIeLink{}
	}
	return PCIeLink{gts, lanes}
}

var pcieGenerations = []float64{2.5, 5, 8, 16, 32, 64}

// Known is false where sysfs did not say.
func (l PCIeLink) Known() bool { return l.Width > 0 }

// Gbps is the rate each way after line coding.
func (l PCIeLink) Gbps() float64 {
	coding := 128.0 / 130
	switch {
	case l.GTs <= 5:
		coding = 0.8
	case l.GTs >= 64:
		coding = 1
	}
	return l.GTs * coding * float64(l.Width)
}

// PayloadGbps is what RDMA traffic gets of it. The share is a fit to published results, not a standard.
func (l PCIeLink) PayloadGbps() float64 { return 0.8 * l.Gbps() }

func (l PCIeLink) String() string {
	if !l.Known() {
		return text.T("PCIe link unknown")
	}
	return fmt.Sprintf("PCIe %d.0 x%d", slices.Index(pcieGenerations, l.GTs)+1, l.Width)
}

// PCIe is a card's path to the processor.
type PCIe struct {
	// Capable is what the card can do, and Narrowest the slowest hop on the path, found at the bridge Slot.
	Capable, Narrowest PCIeLink
	Slot               string
	// Upstream is true when that hop is not the card's own, such as a chipset's uplink.
	Upstream bool
}

// Limited reports a path that is slower than the card.
func (p PCIe) Limited() bool { return p.Narrowest.Known() && p.Narrowest.Gbps() < p.Capable.Gbps() }

// PCIe is the path of the card's first function.
func (c *Card) PCIe() PCIe { return c.pcieOf(c.PCI) }

// PCIe is the path of the port's own function.
func (p *Port) PCIe() PCIe { return p.Card.pcieOf(p.ID.PCI) }

// PCIePaths has one path for each slot that the card is in.
func (c *Card) PCIePaths() []PCIe {
	var paths []PCIe
	for i, function := range c.Functions {
		if i == 0 || !sameSlot(function.PCI, c.Functions[i-1].PCI) {
			paths = append(paths, c.pcieOf(function.PCI))
		}
	}
	return paths
}

// pcieOf walks from a function up to the root.
func (c *Card) pcieOf(function string) PCIe {
	dir, err := c.Host.RealPath(path.Join(pciDevices, function))
	if err != nil {
		return PCIe{}
	}
	read := func(dir, which string) PCIeLink {
		return ParsePCIeLink(c.Host.Value(dir, which+"_link_speed"), c.Host.Value(dir, which+"_link_width"))
	}
	pcie := PCIe{Capable: read(dir, "max"), Narrowest: read(dir, "current"), Slot: function}
	own := pcie.Narrowest
	for dir = path.Dir(dir); own.Known() && pciAddress.MatchString(path.Base(dir)); dir = path.Dir(dir) {
		hop := read(dir, "current")
		if pcie.Slot == function {
			pcie.Slot = path.Base(dir)
		}
		// An emulated root port shows a made-up speed, so only a hop that agrees with the card starts the walk.
		if pcie.Slot == path.Base(dir) && !pcie.Upstream && hop != own {
			break
		}
		if hop.Known() && hop.Gbps() < pcie.Narrowest.Gbps() {
			pcie.Narrowest, pcie.Slot, pcie.Upstream = hop, path.Base(dir), true
		}
	}
	return pcie
}
