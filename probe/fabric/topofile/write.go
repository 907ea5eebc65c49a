package topofile

import (
	"bytes"
	"cmp"
	"fmt"
	"time"

	"ibwizard/probe/fabric/chart"
)

// Write gives a chart as ibnetdiscover prints it. A node that the chart knows only by a cable gets no block.
func Write(c *chart.Chart, now time.Time) []byte {
	var out bytes.Buffer
	fmt.Fprintf(&out, "#\n# Topology file: generated on %s\n#\n", now.Format(time.ANSIC))
	for _, subnet := range c.Subnets {
		fmt.Fprintf(&out, "# Initiated from node %016x port %016x\n", uint64(subnet.From.Node.GUID), uint64(subnet.From.GUID))
	}
	if len(c.Subnets) == 0 && c.Origin != 0 {
		fmt.Fprintf(&out, "# Initiated from node %016x\n", uint64(c.Origin))
	}
	for _, switches := range []bool{true, false} {
		for _, node := range c.Nodes {
			if (node.Kind == chart.Switch) == switches && !c.Lacks(node) {
				writeNode(&out, node)
			}
		}
	}
	return out.Bytes()
}

func writeNode(out *bytes.Buffer, node *chart.Node) {
	fmt.Fprintf(out, "\nvendid=0x%x\ndevid=0x%x\n", node.Vendor, node.DeviceID)
	if node.SystemGUID != 0 {
		fmt.Fprintf(out, "sysimgguid=0x%x\n", uint64(node.SystemGUID))
	}
	guid, words := uint64(node.GUID), wordsFor(node.Kind)
	if node.Kind == chart.Switch {
		base := map[bool]string{false: "base", true: "enhanced"}[node.Managed]
		fmt.Fprintf(out, "switchguid=0x%x(%x)\nSwitch\t%d %s\t\t# \"%s\" %s port 0 lid %d lmc %d\n",
			guid, uint64(node.Own.GUID), node.PortCount, idOf(node), nameOf(node), base, lidOf(node.Own), node.Own.LMC)
	} else {
		fmt.Fprintf(out, "%sguid=0x%x\n%s\t%d %s\t\t# \"%s\"\n", words.key, guid, words.keyword, node.PortCount, idOf(node), nameOf(node))
	}
	for _, port := range node.Ports {
		if port.Far != nil {
			writePort(out, port)
		}
	}
	for _, port := range node.Ports {
		if port.Far == nil {
			fmt.Fprintf(out, "# no answer behind port %d\n", port.Number)
		}
	}
}

func writePort(out *bytes.Buffer, port *chart.Port) {
	far := port.Far
	var ownGUID, ownAddress, farGUID string
	if far.Node.Kind != chart.Switch {
		farGUID = fmt.Sprintf("(%x) ", uint64(far.GUID))
	}
	if port.Node.Kind != chart.Switch {
		ownGUID, ownAddress = fmt.Sprintf("(%x) ", uint64(port.GUID)), fmt.Sprintf("lid %d lmc %d ", lidOf(port), port.LMC)
		if farGUID != "" {
			farGUID = " " + farGUID
		}
	}
	rate := "?????"
	if known := (chart.Cable{From: port, To: far}).Rate(); known.Gbps > 0 {
		rate = fmt.Sprintf("%dx%s", known.Lanes, known.Name)
	}
	fmt.Fprintf(out, "[%d]%s\t%s[%d]%s\t\t# %s\"%s\" lid %d %s\n",
		port.Number, ownGUID, idOf(far.Node), far.Number, farGUID, ownAddress, nameOf(far.Node), lidOf(far.Addressed()), rate)
}

func nameOf(node *chart.Node) string { return cmp.Or(node.Alias, node.Description) }

func lidOf(port *chart.Port) int { return max(0, port.LID) }

func idOf(node *chart.Node) string {
	return fmt.Sprintf("\"%s-%016x\"", wordsFor(node.Kind).letter, uint64(node.GUID))
}

// kindWords are the three ways in which the format names a kind.
type kindWords struct{ keyword, key, letter string }

func wordsFor(kind chart.Kind) kindWords {
	switch kind {
	case chart.Switch:
		return kindWords{"Switch", "switch", "S"}
	case chart.Router:
		return kindWords{"Rt", "rt", "R"}
	default:
		return kindWords{"Ca", "ca", "H"}
	}
}
