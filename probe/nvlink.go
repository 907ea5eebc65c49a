package probe

import (
	"path"
	"slices"
	"strings"
)

// NVLinkMark stands in the vital product data of the card that manages an HGX board's NVSwitches.
const NVLinkMark = "SMDL=SW_MNG"

// managesNVLink needs root. The data is slow to read, so only cards that could be the bridge are asked.
func (c *Card) managesNVLink() bool {
	const connectX7 = 28
	isEthernet := func(port *Port) bool { return port.Layer == Ethernet }
	if c.Model.FirmwareMajor < connectX7 || c.Model.DPU || c.Recovery || c.PassedThrough() || slices.ContainsFunc(c.Ports, isEthernet) {
		return false
	}
	data, _ := c.Host.Text(path.Join(c.Dir(), "vpd"))
	return strings.Contains(data, NVLinkMark)
}
