package pages

import (
	"slices"
	"strings"

	"ibwizard/exec/text"
)

// term is a word of the trade. Its other spellings, and its kin, count as the word.
type term struct {
	word, meaning string
	kin           []string
}

func (t term) isIn(page string) bool {
	return slices.ContainsFunc(append([]string{t.word, text.T(t.word)}, t.kin...), func(word string) bool { return strings.Contains(page, word) })
}

var glossary = []term{
	{"InfiniBand", "A kind of network that is built for RDMA. It needs a subnet manager.", nil},
	{"RDMA", "One card writes straight into the other host's memory, past both kernels. That is why it is fast.", nil},
	{"RoCE", "RDMA over Ethernet. Version 2 can be routed.", []string{"roce"}},
	{"subnet manager", "The program that gives each InfiniBand port its address. A link needs one, on either host or in the switch.",
		[]string{"Subnet manager", "opensm"}},
	{"Polling", "The port is listening, and hears nobody: no cable, or the other end is off or in the other mode.", nil},
	{"Initializing", "The cable works, and no subnet manager has set the port up yet.", nil},
	{"Active", "The port is ready to carry traffic.", nil},
	{"FDR", "An InfiniBand speed. In Gb/s: SDR 10, DDR 20, QDR 40, FDR 56, EDR 100, HDR 200, NDR 400.",
		[]string{"SDR", "DDR", "QDR", "EDR", "HDR", "NDR"}},
	{"LINK_TYPE", "The card's stored setting that makes a port InfiniBand or Ethernet.", []string{"link-type"}},
	{"IPoIB", "IP over InfiniBand, for ordinary programs. Connected mode allows larger packets than datagram mode.",
		[]string{"ipoib", "datagram", "connected mode"}},
	{"MTU", "The largest packet, in bytes. Larger is faster, and both ends need the same.", []string{"mtu"}},
	{"P_Key", "The number of an InfiniBand partition, which is like a VLAN.", []string{"pkey"}},
	{"GUID", "The number that a card or a port got at the factory, like a MAC address.", []string{"guid"}},
	{"LID", "The address that the subnet manager gives a port.", nil},
	{"PSID", "The name of a board's design. A firmware image fits only boards with its PSID.", []string{"psid"}},
	{"MFT", "NVIDIA's tools for a card's firmware and settings. mstflint is their open version.",
		[]string{"mft", "mstflint", "mstconfig", "Firmware tools"}},
	{"OFED", "NVIDIA's own driver stack. The kernel's driver is enough for most hosts.", []string{"ofed"}},
	{"PCIe", "The slot. Its generation and its lanes (x8) limit what the card can carry.", nil},
	{"FEC", "Error correction on an Ethernet cable. Both ends need the same kind.", []string{"fec"}},
	{"queue pair", "One RDMA connection of a program or of the kernel.", []string{"queue-pairs", "used by:"}},
	{"peer", "The host at the other end of the cable. ibwizard reaches it with your ssh.", nil},
}
