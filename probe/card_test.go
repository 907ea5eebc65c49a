package probe

import (
	"fmt"
	"strings"
	"testing"

	"ibwizard/exec/exectest/check"
	"ibwizard/probe/probetest"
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
	m := probetest.NewMachine(t)
	m.ConnectX3()
	m.Device(m.Function("0000:21:00.0", "0x1017", "mlx5_core"), "mlx5_0", probetest.FirstGUID)
	m.Device(m.Function("0000:21:00.1", "0x1017", "mlx5_core"), "mlx5_1", probetest.SecondGUID)
	m.Function("0000:21:00.2", "0xc2d5", "") // a management function
	m.Function("0000:31:00.0", "0x1013", "")
	m.Function("0000:31:00.1", "0x101b", "")
	m.Function("0000:41:00.0", "0x10ff", "mlx5_core")
	m.Set(m.Function("0000:51:00.0", "0x1003", "igb"), "vendor=0x8086")
	check.Equal(t, "cards", summary(NewHost(m.View())), []string{
		"0000:11:00.0 ConnectX-3: 11:00.0/1#1 11:00.0/2#2",
		"0000:21:00.0 ConnectX-5: 21:00.0/1#1 21:00.1/1#2",
		"0000:31:00.0 ConnectX-4: 31:00.0/1#1",
		"0000:31:00.1 ConnectX-6: 31:00.1/1#2",
		"0000:41:00.0 ConnectX (mlx5): 41:00.0/1#1",
	})
	check.Equal(t, "without a driver", NewHost(m.View()).Cards()[2].Functions,
		[]Function{{PCI: "0000:31:00.0", Unbound: true, NoDevice: true}})
}

func TestVirtualAndSubFunctionsAreFoldedIntoTheirCard(t *testing.T) {
	m := probetest.NewMachine(t)
	physical := m.Function("0000:21:00.0", "0x1017", "mlx5_core")
	device := m.Device(physical, "mlx5_0", probetest.FirstGUID, probetest.SecondGUID)
	m.Set(device+"/ports/2", "link_layer=Ethernet") // a representor
	for i := range 2 {
		virtual := m.Function(fmt.Sprintf("0000:21:00.%d", i+2), "0x1018", "mlx5_core")
		m.Device(virtual, fmt.Sprintf("mlx5_%d", i+2), probetest.SecondGUID)
		m.Link(virtual+"/physfn", physical)
		m.Link(fmt.Sprintf("%s/virtfn%d", physical, i), virtual)
	}
	m.Set(physical+"/mlx5_core.sf.2", "sfnum=88")
	m.Device(physical+"/mlx5_core.sf.2", "mlx5_9", probetest.SecondGUID)
	m.Set(physical+"/net/a_representor", "phys_port_name=pf0vf0")
	m.Set(physical+"/net/uplink", "phys_port_name=p0")
	check.Equal(t, "cards", summary(NewHost(m.View())), []string{"0000:21:00.0 ConnectX-5: 21:00.0/1#1=uplink"})
	check.Equal(t, "virtual functions", NewHost(m.View()).Cards()[0].VirtualFunctions, 2)
}

func TestCardsWhoseFlashIsNotOurs(t *testing.T) {
	m := probetest.NewMachine(t)
	m.Function("0000:01:00.0", "0x0209", "")
	m.Function("0000:02:00.0", "0x1007", "vfio-pci")
	m.Device(m.Function("0000:03:00.0", "0x1018", "mlx5_core"), "mlx5_0", probetest.FirstGUID)
	m.Device(m.Function("0000:04:00.0", "0x1017", "mlx5_core"), "mlx5_1", probetest.FirstGUID)
	m.Function("0000:04:00.1", "0x1017", "vfio-pci")
	check.Equal(t, "cards", summary(NewHost(m.View())), []string{
		"0000:01:00.0 ConnectX-4:", "0000:02:00.0 ConnectX-3 Pro:",
		"0000:03:00.0 ConnectX virtual function: 03:00.0/1#1", "0000:04:00.0 ConnectX-5: 04:00.0/1#1",
	})
	for i, card := range NewHost(m.View()).Cards() {
		check.Equal(t, card.PCI+" recovery, passed through, flashable",
			[]bool{card.Recovery, card.PassedThrough(), card.Flashable()}, []bool{i == 0, i%2 == 1, false})
	}
}

func TestBondHasOnePort(t *testing.T) {
	m := probetest.NewMachine(t)
	m.Device(m.Function("0000:21:00.0", "0x1017", "mlx5_core"), "mlx5_bond_0", probetest.FirstGUID)
	m.Function("0000:21:00.1", "0x1017", "mlx5_core")
	check.Equal(t, "cards", summary(NewHost(m.View())), []string{"0000:21:00.0 ConnectX-5: 21:00.0/1#1"})
	check.Equal(t, "bonded", NewHost(m.View()).Cards()[0].Functions[1].Absorbed, true)
}

func TestOtherVendorsDevicesAreForeign(t *testing.T) {
	m := probetest.NewMachine(t)
	m.Set(rdmaClass, "rxe0/fw_ver=0.0.0", "hfi1_0/hca_type=HFI")
	check.Equal(t, "inventory", NewHost(m.View()).Inventory(),
		Inventory{Cards: []*Card{}, Foreign: []string{"hfi1_0", "rxe0"}, Complete: true})
}

func TestPortsAreKnownWithoutTheRDMADriver(t *testing.T) {
	m := probetest.NewMachine(t)
	function := m.Function("0000:11:00.0", "0x1003", "mlx4_core")
	m.Set(function, "mlx4_port1=auto (ib)", "mlx4_port2=eth", "net/eth2/type=1", "net/eth2/dev_port=1")
	check.Equal(t, "cards", summary(NewHost(m.View())), []string{"0000:11:00.0 ConnectX-3: 11:00.0/1#1 11:00.0/2#2=eth2"})
	ports := NewHost(m.View()).Ports()
	check.Equal(t, "modes", []Mode{ports[0].Mode(), ports[1].Mode()}, []Mode{ModeAuto, ModeEth})
	check.Equal(t, "known to have no link", ports[0].Unlinked(), false)
}

func TestInterfacesFindTheirPortOnAnOldKernel(t *testing.T) {
	m := probetest.NewMachine(t)
	function, device := m.ConnectX3()
	m.Set(device+"/ports/1", "link_layer=Ethernet")
	const address = "address=80:00:00:48:fe:80:00:00:00:00:00:00:00:02:c9:03:00:ab:cd:e2"
	m.Set(function+"/net/child", "type=32", address, "ifindex=7", "iflink=5")
	m.Set(function+"/net/ib0", "type=32", address, "dev_port=0", "ifindex=5", "iflink=5")
	m.Set(function+"/net/p1p1", "type=1", "dev_port=0", "speed=40000")
	check.Equal(t, "cards", summary(NewHost(m.View())), []string{"0000:11:00.0 ConnectX-3: 11:00.0/1#1=p1p1 11:00.0/2#2=ib0"})
	check.Equal(t, "Ethernet rate", NewHost(m.View()).Ports()[0].Rate, Rate{Gbps: 40})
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
		m := probetest.NewMachine(t)
		dir := m.Function(root+"/"+bridge+"/"+card, "0x1003", "")
		m.Set(dir, "max_link_speed=8 GT/s", "max_link_width=8")
		for up, link := range map[string]PCIeLink{"": test.card, "/..": test.bridge, "/../..": test.root} {
			m.Set(dir+up, fmt.Sprintf("current_link_speed=%.1f GT/s PCIe", link.GTs), fmt.Sprint("current_link_width=", link.Width))
		}
		pcie := NewHost(m.View()).Cards()[0].PCIe()
		check.Equal(t, name, pcie, test.want)
		check.Equal(t, name+" is limited", pcie.Limited(), test.want.Narrowest == slow)
	}
}
