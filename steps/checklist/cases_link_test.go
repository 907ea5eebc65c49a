package checklist_test

import (
	"net/netip"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
)

func TestNoSubnetManagerAndASlowCableAreTwoCauses(t *testing.T) {
	h := modern(fixtures.Stuck())
	h.Purge("opensm")
	near(h).Cable, near(h).Far.Cable = "QDR", "QDR"
	on(t, h).doctor().blames("sm-not-installed", "link-slow")
	on(t, h).fix().blames("link-slow")
}

func TestOpenSMIsGivenItsPortBesideAnotherVendorsDevice(t *testing.T) {
	h := runs(fixtures.Stuck(), "rocky", "rhel", "9.4", "dnf")
	delete(h.Files, "/etc/default/opensm")
	h.Write("/sys/class/infiniband/irdma0/ports/1/link_layer", "Ethernet\n")
	h.Write("/sys/class/infiniband/irdma0/device/vendor", "0x8086\n")
	on(t, h).apply().exits(0).says("GUIDS=0x0002c90300a10001", "left alone: irdma0")
}

func TestSecondFabricGetsASecondOpenSM(t *testing.T) {
	h := fixtures.Healthy()
	second := h.Cards[0].Ports[1]
	fixtures.Connect(second, h.Cards[1].Ports[1], "FDR")
	on(t, h).doctor().blames("sm-wrong-port").says("11:00.0/2 is stuck")
	on(t, h).fix().blames()
	h.Reboot()
	on(t, h).doctor().blames().want(near(h).Active() && second.Active(), "both links Active")
}

func TestSystemsOpenSMOnAnNDRSwitch(t *testing.T) {
	here, far := equippedPair("ib", "ib")
	modern(here)
	far.Switch, near(here).Cable = true, "NDR"
	on(t, here).fix().blames("sm-too-old").says("NVIDIA's opensm")
}

func TestOneHostAloneSuspectsTheFarEndsMode(t *testing.T) {
	here, _ := equippedPair("ib", "eth")
	on(t, here).doctor().blames("no-link").says("in the same mode")
}

func TestInfiniBandDiagnosticsNameTheirPort(t *testing.T) {
	h := fixtures.Healthy()
	h.Cards = append([]*fixtures.Card{h.AddCard(0x05, "eth")}, h.Cards[:2]...)
	h.Cards[0].GUID += 0x200
	on(t, h).run("bandwidth", "test=ibping", "dry-run").says("-C ibp17s0 -P 1", "-C ibp98s0 -P 1").neverSays("rocep5s0")
}

func TestVirtualFunctionThatStaysDown(t *testing.T) {
	here, _ := equippedPair("ib", "ib")
	here.Cards[0].Become(0x1018, "16.35.2000")
	here.Write(firstCard+"/infiniband/ibp17s0/ports/1/state", "1: DOWN\n")
	here.Write(firstCard+"/infiniband/ibp17s0/ports/1/gids/0", "fe80:0000:0000:0000:0000:0000:0000:0000\n")
	on(t, here).fix().blames("sm-not-reaching").says("virtual function needs GUIDs").changesNothing()
}

func TestHotModuleTakesTheLinkDown(t *testing.T) {
	each(t, map[string]string{
		"with the card's address": "mlx5_core 0000:11:00.0: Port module event[error]: module 0, Cable error, High Temperature\n",
		"without":                 "mlx5_core: Port module event[error]: module 0, Cable error, High Temperature\n",
	}, func(t *testing.T, log string) {
		h := modern(ethernet())
		unplug(h)
		h.KernelLog = log
		on(t, h).doctor().blames("no-link").says("High Temperature", "Cool it")
	})
}

func TestNarrowBridgeAboveTheSlot(t *testing.T) {
	h := fixtures.Healthy()
	const uplink = "/sys/devices/pci0000:10/0000:0f:00.0"
	const slot = uplink + "/0000:10:00.0"
	h.Files["/sys/bus/pci/devices/0000:11:00.0"] = fixtures.File{Target: slot + "/0000:11:00.0"}
	for dir, width := range map[string]string{uplink: "4", slot: "8", slot + "/0000:11:00.0": "8"} {
		h.Write(dir+"/current_link_speed", "8.0 GT/s PCIe\n")
		h.Write(dir+"/current_link_width", width+"\n")
	}
	for name, value := range map[string]string{"vendor": "0x15b3", "device": "0x1007", "max_link_speed": "8.0 GT/s PCIe", "max_link_width": "8"} {
		h.Write(slot+"/0000:11:00.0/"+name, value+"\n")
	}
	on(t, h).status().says("warning pcie-limited", "PCIe 3.0 x4 at 0000:0f:00.0")
}

func TestAdapterBoardWithLittlePowerAndASlowLink(t *testing.T) {
	h := modern(ethernet())
	unplug(h)
	h.Write(firstCard+"/current_link_speed", "2.5 GT/s PCIe\n")
	h.KernelLog = "[ 1.7] mlx5_core 0000:11:00.0: mlx5_pcie_event:299:(pid 324): Detected insufficient power on the PCIe slot (25W).\n"
	on(t, h).doctor().blames("no-link", "slot-power-low", "pcie-limited").says("PCIe 1.0 x8")
}

func TestConnectedModeIsRefusedOnMlx5(t *testing.T) {
	on(t, modern(fixtures.Healthy())).run("ip", "address=auto", "ipoib-mode=connected").refuses("bad-input").says("no connected mode")
}

func TestBroadcastGroupCapsTheMTU(t *testing.T) {
	on(t, fixtures.Healthy()).run("ip", "address=auto", "mtu=4092").exits(0).says("info mtu-capped", "mtu=5")
}

func TestAddressSetByHandIsMadeToLast(t *testing.T) {
	h := fixtures.Healthy()
	near(h).Up, near(h).Addresses = true, []netip.Prefix{netip.MustParsePrefix("10.9.0.1/24")}
	on(t, h).doctor().blames("ip-not-persistent")
	on(t, h).fix().blames()
	h.Reboot()
	on(t, h).doctor().blames().says("10.9.0.1/24")
}

func TestIPoIBListedAsABridgePort(t *testing.T) {
	h := fixtures.Healthy()
	h.Other = append(h.Other, exec.Link{Name: "vmbr1", Index: 9, Kind: "bridge", Up: true, MTU: 1500})
	h.Write("/etc/network/interfaces.d/bridge", "auto vmbr1\niface vmbr1 inet manual\n\tbridge-ports ibp17s0\n")
	on(t, h).doctor().blames("ipoib-bridged").says("interfaces.d/bridge:3", "--link-type eth")
}
