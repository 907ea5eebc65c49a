package probe

import (
	"fmt"
	"strings"
	"testing"
)

// summary gives each card as "address model: port#cage=interface ...".
func summary(host *Host) []string {
	var lines []string
	for _, card := range host.Cards() {
		line := card.PCI + " " + card.Model.Name + ":"
		for _, port := range card.Ports {
			line += strings.TrimSuffix(fmt.Sprintf(" %s#%d=%s", port.Label(), port.Cage, port.Netdev), "=")
		}
		lines = append(lines, line)
	}
	return lines
}

func TestFunctionsAreGroupedIntoCards(t *testing.T) {
	m := newMachine(t)
	m.connectX3()
	m.device(m.function("0000:21:00.0", "0x1017", "mlx5_core"), "mlx5_0", firstGUID)
	m.device(m.function("0000:21:00.1", "0x1017", "mlx5_core"), "mlx5_1", secondGUID)
	m.function("0000:21:00.2", "0xc2d5", "") // a management function
	m.function("0000:31:00.0", "0x1013", "")
	m.function("0000:31:00.1", "0x101b", "")
	m.function("0000:41:00.0", "0x10ff", "mlx5_core")
	m.set(m.function("0000:51:00.0", "0x1003", "igb"), "vendor=0x8086")
	equal(t, "cards", summary(m.host()), []string{
		"0000:11:00.0 ConnectX-3: 11:00.0/1#1 11:00.0/2#2",
		"0000:21:00.0 ConnectX-5: 21:00.0/1#1 21:00.1/1#2",
		"0000:31:00.0 ConnectX-4: 31:00.0/1#1",
		"0000:31:00.1 ConnectX-6: 31:00.1/1#2",
		"0000:41:00.0 ConnectX (mlx5): 41:00.0/1#1",
	})
	equal(t, "without a driver", m.host().Cards()[2].Functions, []Function{{PCI: "0000:31:00.0", Unbound: true, NoDevice: true}})
}

func TestVirtualAndSubFunctionsAreFoldedIntoTheirCard(t *testing.T) {
	m := newMachine(t)
	physical := m.function("0000:21:00.0", "0x1017", "mlx5_core")
	m.device(physical, "mlx5_0", firstGUID, secondGUID) // the second is a representor
	for i := range 2 {
		virtual := m.function(fmt.Sprintf("0000:21:00.%d", i+2), "0x1018", "mlx5_core")
		m.device(virtual, fmt.Sprintf("mlx5_%d", i+2), secondGUID)
		m.link(virtual+"/physfn", physical)
		m.link(fmt.Sprintf("%s/virtfn%d", physical, i), virtual)
	}
	m.set(physical+"/mlx5_core.sf.2", "sfnum=88")
	m.device(physical+"/mlx5_core.sf.2", "mlx5_9", secondGUID)
	m.set(physical+"/net/a_representor", "phys_port_name=pf0vf0")
	m.set(physical+"/net/uplink", "phys_port_name=p0")
	equal(t, "cards", summary(m.host()), []string{"0000:21:00.0 ConnectX-5: 21:00.0/1#1=uplink"})
	equal(t, "virtual functions", m.host().Cards()[0].VirtualFunctions, 2)
}

func TestCardsWhoseFlashIsNotOurs(t *testing.T) {
	m := newMachine(t)
	m.function("0000:01:00.0", "0x0209", "")
	m.function("0000:02:00.0", "0x1007", "vfio-pci")
	m.device(m.function("0000:03:00.0", "0x1018", "mlx5_core"), "mlx5_0", firstGUID)
	m.device(m.function("0000:04:00.0", "0x1017", "mlx5_core"), "mlx5_1", firstGUID)
	m.function("0000:04:00.1", "0x1017", "vfio-pci")
	equal(t, "cards", summary(m.host()), []string{
		"0000:01:00.0 ConnectX-4:", "0000:02:00.0 ConnectX-3 Pro:",
		"0000:03:00.0 ConnectX virtual function: 03:00.0/1#1", "0000:04:00.0 ConnectX-5: 04:00.0/1#1",
	})
	for i, card := range m.host().Cards() {
		equal(t, card.PCI+" recovery, passed through, flashable",
			[]bool{card.Recovery, card.PassedThrough(), card.Flashable()}, []bool{i == 0, i%2 == 1, false})
	}
}

func TestBondHasOnePort(t *testing.T) {
	m := newMachine(t)
	m.device(m.function("0000:21:00.0", "0x1017", "mlx5_core"), "mlx5_bond_0", firstGUID)
	m.function("0000:21:00.1", "0x1017", "mlx5_core")
	equal(t, "cards", summary(m.host()), []string{"0000:21:00.0 ConnectX-5: 21:00.0/1#1"})
	equal(t, "bonded", m.host().Cards()[0].Bonded(), true)
}

func TestOtherVendorsDevicesAreForeign(t *testing.T) {
	m := newMachine(t)
	m.set(rdmaClass, "rxe0/fw_ver=0.0.0", "hfi1_0/hca_type=HFI")
	equal(t, "inventory", m.host().Inventory(), Inventory{Cards: []*Card{}, Foreign: []string{"hfi1_0", "rxe0"}, Complete: true})
}

func TestPortsAreKnownWithoutTheRDMADriver(t *testing.T) {
	m := newMachine(t)
	function := m.function("0000:11:00.0", "0x1003", "mlx4_core")
	m.set(function, "mlx4_port1=auto (ib)", "mlx4_port2=eth", "net/eth2/type=1", "net/eth2/dev_port=1")
	equal(t, "cards", summary(m.host()), []string{"0000:11:00.0 ConnectX-3: 11:00.0/1#1 11:00.0/2#2=eth2"})
	ports := m.host().Ports()
	equal(t, "modes", []Mode{ports[0].Mode(), ports[1].Mode()}, []Mode{ModeAuto, ModeEth})
	equal(t, "known to have no link", ports[0].Unlinked(), false)
}

func TestInterfacesFindTheirPortOnAnOldKernel(t *testing.T) {
	m := newMachine(t)
	function, device := m.connectX3()
	m.set(device+"/ports/1", "link_layer=Ethernet")
	const address = "address=80:00:00:48:fe:80:00:00:00:00:00:00:00:02:c9:03:00:ab:cd:e2"
	m.set(function+"/net/child", "type=32", address, "ifindex=7", "iflink=5")
	m.set(function+"/net/ib0", "type=32", address, "dev_port=0", "ifindex=5", "iflink=5")
	m.set(function+"/net/p1p1", "type=1", "dev_port=0", "speed=40000")
	equal(t, "cards", summary(m.host()), []string{"0000:11:00.0 ConnectX-3: 11:00.0/1#1=p1p1 11:00.0/2#2=ib0"})
	equal(t, "Ethernet rate", m.host().Ports()[0].Rate, Rate{Gbps: 40})
}

func TestPCIePath(t *testing.T) {
	fast, slow := PCIeLink{8, 8}, PCIeLink{5, 4}
	const root, bridge, card = "0000:00:1c.0", "0000:02:00.0", "0000:03:00.0"
	for name, test := range map[string]struct {
		root, bridge, card PCIeLink
		want               PCIe
	}{
		"full speed":       {fast, fast, fast, PCIe{fast, fast, bridge, false}},
		"a narrow slot":    {fast, slow, slow, PCIe{fast, slow, bridge, false}},
		"a narrow uplink":  {slow, fast, fast, PCIe{fast, slow, root, true}},
		"an emulated slot": {slow, PCIeLink{2.5, 1}, fast, PCIe{fast, fast, bridge, false}},
		"an old kernel":    {want: PCIe{Capable: fast, Slot: card}},
	} {
		m := newMachine(t)
		dir := m.function(root+"/"+bridge+"/"+card, "0x1003", "")
		m.set(dir, "max_link_speed=8 GT/s", "max_link_width=8")
		for up, link := range map[string]PCIeLink{"": test.card, "/..": test.bridge, "/../..": test.root} {
			m.set(dir+up, fmt.Sprintf("current_link_speed=%.1f GT/s PCIe", link.GTs), fmt.Sprint("current_link_width=", link.Width))
		}
		pcie := m.host().Cards()[0].PCIe()
		equal(t, name, pcie, test.want)
		equal(t, name+" is limited", pcie.Limited(), test.want.Narrowest == slow)
	}
}
