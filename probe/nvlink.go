package probe

import (
	"path"
	"slices"
	"strings"
)

// NVLinkMark stands in the vital product data of the card that manages an HGX board's NVSwitches.
const NVLinkMark = "SMDL=SW_MNG"

// managesNVLink needs root.
func (c *Card) managesNVLink() bool {
	if !c.couldManageNVLink() {
		return false
	}
	data, _ := c.vitalProductData()
	return strings.Contains(data, NVLinkMark)
}

// LooksLikeNVLinkBridge goes by the card's shape, where its data cannot be read.
func (c *Card) LooksLikeNVLinkBridge() bool {
	const functions = 4
	if len(c.Ports) != functions || c.HasTwins() || !c.couldManageNVLink() {
		return false
	}
	_, err := c.vitalProductData()
	return err != nil
}

// couldManageNVLink spares other cards the reading of their data, which is slow.
func (c *Card) couldManageNVLink() bool {
	const connectX7 = 28
	isEthernet := func(port *Port) bool { return port.Layer == Ethernet }
	return c.Model.FirmwareMajor >= connectX7 && !c.Model.DPU && !c.Recovery && !c.PassedThrough() && !slices.ContainsFunc(c.Ports, isEthernet)
}

func (c *Card) vitalProductData() (string, error) { return c.Host.Text(path.Join(c.Dir(), "vpd")) }
