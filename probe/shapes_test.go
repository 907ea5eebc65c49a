package probe

import (
	"fmt"
	"testing"

	"ibwizard/exec/exectest/check"
	"ibwizard/probe/probetest"
)

// addFunction adds a ConnectX-7 function whose GUID is some way above its card's, and returns its folder and its device's.
func addFunction(m *probetest.Machine, address, device string, card, offset int) (function, dir string) {
	function = m.Function(address, "0x1021", "mlx5_core")
	guid := func(offset int) string { return fmt.Sprintf("0002:c903:00cc:%02x%02x", card, offset) }
	dir = m.Device(function, device, guid(offset))
	m.Set(dir, "hca_type=MT4129", "node_guid="+guid(offset), "sys_image_guid="+guid(0))
	return function, dir
}

func addEthernet(m *probetest.Machine, function, device, netdev string, attributes ...string) {
	if device != "" {
		m.Set(device+"/ports/1", "link_layer=Ethernet")
	}
	m.Set(function+"/net/"+netdev, append(attributes, "type=1")...)
}

func TestTwoSlotsWithOneSystemGUIDAreOneCardWithTwins(t *testing.T) {
	for _, ethernet := range []bool{false, true} {
		m := probetest.NewMachine(t)
		for i, address := range []string{"0000:01:00.0", "0000:01:00.1", "0002:01:00.0", "0002:01:00.1"} {
			if function, device := addFunction(m, address, fmt.Sprint("mlx5_", i), 1, i); ethernet {
				addEthernet(m, function, device, "eth", fmt.Sprint("phys_port_name=p", i%2))
			}
		}
		addFunction(m, "0001:01:00.0", "mlx5_4", 2, 0)
		cards := NewHost(m.View()).Cards()
		check.Equal(t, "cards", len(cards), 2)
		var twins []string
		for _, port := range cards[0].Ports {
			twins = append(twins, fmt.Sprint(port.Label(), " ", port.TwinRank(), " ", port.Twins()[0].Label()))
		}
		check.Equal(t, "twins", twins, []string{
			"01:00.0/1 0 0002:01:00.0/1", "0002:01:00.0/1 1 01:00.0/1", "01:00.1/1 0 0002:01:00.1/1", "0002:01:00.1/1 1 01:00.1/1",
		})
		check.Equal(t, "slots", len(cards[0].PCIePaths()), 2)
	}
}

func TestCardsWithClonedGUIDsStayApart(t *testing.T) {
	m := probetest.NewMachine(t)
	for i, address := range []string{"0000:01:00.0", "0000:01:00.1", "0000:02:00.0", "0000:02:00.1"} {
		addFunction(m, address, fmt.Sprint("mlx5_", i), 1, i%2)
	}
	check.Equal(t, "cards", summary(NewHost(m.View())), []string{
		"0000:01:00.0 ConnectX-7: 01:00.0/1#1 01:00.1/1#2", "0000:02:00.0 ConnectX-7: 02:00.0/1#1 02:00.1/1#2",
	})
}

func TestAVirtualMachineDoesNotGoByFunctionNumbers(t *testing.T) {
	m := probetest.NewMachine(t)
	m.Write("/sys/devices/system/cpu/modalias", "cpu:type:x86,ven0000fam0006mod0055:feature:,0000,009E,009F,00C0\n")
	addFunction(m, "0000:01:00.0", "mlx5_0", 1, 1) // the second port alone
	addFunction(m, "0000:02:00.0", "mlx5_1", 2, 1) // one card as two slots, the wrong way round
	addFunction(m, "0000:03:00.0", "mlx5_2", 2, 0)
	function, device := addFunction(m, "0000:04:00.0", "mlx5_3", 3, 0x40)
	addEthernet(m, function, device, "eth", "phys_port_name=p1")
	addFunction(m, "0000:05:00.0", "mlx5_4", 4, 0x40) // nothing tells
	addFunction(m, "0000:06:00.0", "mlx5_5", 5, 0)    // two cards as one slot
	addFunction(m, "0000:06:00.1", "mlx5_6", 6, 0)
	host := NewHost(m.View())
	check.Equal(t, "cards", summary(host), []string{
		"0000:01:00.0 ConnectX-7: 01:00.0/1#2", "0000:02:00.0 ConnectX-7: 03:00.0/1#1 02:00.0/1#2",
		"0000:04:00.0 ConnectX-7: 04:00.0/1#2=eth", "0000:05:00.0 ConnectX-7: 05:00.0/1#1",
		"0000:06:00.0 ConnectX-7: 06:00.0/1#1", "0000:06:00.1 ConnectX-7: 06:00.1/1#1",
	})
	for _, port := range host.Ports() {
		check.Equal(t, port.Label()+" is unknown", port.CageUnknown, port.Device == "mlx5_4")
	}
}

func TestAFunctionsOwnDeviceIsFoundWhateverTheOthersAreCalled(t *testing.T) {
	m := probetest.NewMachine(t)
	function, _ := addFunction(m, "0000:0b:00.0", "mlx5_0", 1, 0)
	management := m.Device(function, "a_smi", probetest.FirstGUID, probetest.FirstGUID)
	m.Set(management, "hca_type=MT4129", "ports/1/cap_mask=0x2")
	m.Device(function, "a_rxe", probetest.FirstGUID)
	m.Set(function+"/infiniband_mad", "issm3/ibdev=a_smi", "umad1/ibdev=mlx5_0", "umad3/ibdev=a_smi", "umad3/port=1")
	host := NewHost(m.View())
	check.Equal(t, "cards", summary(host), []string{"0000:0b:00.0 ConnectX-7: 0b:00.0/1#1"})
	check.Equal(t, "foreign", host.Inventory().Foreign, []string{"a_rxe"})
	port := host.Ports()[0]
	check.Equal(t, "device, manager, and the nodes for packets",
		fmt.Sprint(port.Device, port.IsSM, port.managesThrough(function+"/infiniband_mad/umad1"), port.managesThrough(function+"/infiniband_mad/umad3")),
		"mlx5_0true false true")
}

func TestADeviceThatListsBothPortsServesBothFunctions(t *testing.T) {
	m := probetest.NewMachine(t)
	function, device := addFunction(m, "0000:21:00.0", "mlx5_0", 1, 0)
	addEthernet(m, function, device, "eth0")
	m.Set(device+"/ports/2", "link_layer=Ethernet", "gid_attrs/ndevs/0=eth1")
	addEthernet(m, m.Function("0000:21:00.1", "0x1021", "mlx5_core"), "", "eth1")
	check.Equal(t, "cards", summary(NewHost(m.View())), []string{"0000:21:00.0 ConnectX-7: 21:00.0/1#1=eth0 21:00.0/2#2=eth1"})
}

func TestABondIsKnownByItsMembersAndNotByItsDevicesName(t *testing.T) {
	for master, absorbed := range map[string]bool{"bond0": true, "br0": false} {
		m := probetest.NewMachine(t)
		first, device := addFunction(m, "0000:21:00.0", "rocep33s0f0", 1, 0)
		second := m.Function("0000:21:00.1", "0x1021", "mlx5_core")
		for netdev, function := range map[string]string{"eth0": first, "eth1": second} {
			addEthernet(m, function, device, netdev)
			m.Link(function+"/net/"+netdev+"/master", "/sys/devices/virtual/net/"+master)
			if !absorbed {
				m.Set(function+"/net/"+netdev, "brport/state=3")
			}
		}
		check.Equal(t, master, NewHost(m.View()).Cards()[0].Functions[1].Absorbed, absorbed)
	}
}

func TestTheNVLinkBridgeHasNoPortsAndNoFlashOfOurs(t *testing.T) {
	m := probetest.NewMachine(t)
	function, _ := addFunction(m, "0000:05:00.0", "mlx5_0", 1, 0)
	m.Write(function+"/vpd", "\x82\x03\x00CX7\x90\x1a\x00VA\x17MLX:MN=MLNX:SMDL=SW_MNG\x78")
	function, _ = addFunction(m, "0000:18:00.0", "mlx5_1", 2, 0)
	m.Write(function+"/vpd", "\x82\x03\x00CX7\x90\x0e\x00VA\x0bMLX:MN=MLNX\x78")
	host := NewHost(m.View())
	check.Equal(t, "cards", summary(host), []string{"0000:05:00.0 ConnectX-7:", "0000:18:00.0 ConnectX-7: 18:00.0/1#1"})
	check.Equal(t, "flashable", []bool{host.Cards()[0].Flashable(), host.Cards()[1].Flashable()}, []bool{false, true})
}

func TestACardOfTheBridgesShapeIsOnlySuspectedWithoutItsData(t *testing.T) {
	m := probetest.NewMachine(t)
	first, _ := addFunction(m, "0000:05:00.0", "mlx5_0", 1, 0)
	for i := 1; i < 4; i++ {
		addFunction(m, fmt.Sprint("0000:05:00.", i), fmt.Sprint("mlx5_", i), 1, i)
	}
	check.Equal(t, "without data", NewHost(m.View()).Cards()[0].LooksLikeNVLinkBridge(), true)
	m.Write(first+"/vpd", "MLX:MN=MLNX")
	check.Equal(t, "with data", NewHost(m.View()).Cards()[0].LooksLikeNVLinkBridge(), false)
}
