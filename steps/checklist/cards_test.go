package checklist_test

import (
	"testing"

	"ibwizard/exec/state"
	"ibwizard/fixtures"
)

func TestWithToolsTooNewTheModeStillLasts(t *testing.T) {
	h := runs(fixtures.Fresh(), "debian", "", "13", "apt-get")
	on(t, h).apply("link-type=ib").exits(0).blames("mft-too-new").want(len(started(h, "mstflint")) == 0, "no mstflint installed")
	h.Reboot()
	on(t, h).doctor().blames().want(near(h).Active() && near(h).Stored == "eth", "an Active port that the card does not store")
}

func TestOlderToolsAreUnpackedForTheOldCardAlone(t *testing.T) {
	const private = state.Dir + "/tools/from-old.deb/usr/bin/"
	h := ethernet()
	h.Cards[1].Become(connectX5, "16.35.2000")
	withMstflint(h, "4.31.0").Write("/root/old.deb", "")
	h.Archives["/root/old.deb"] = map[string]fixtures.File{"usr/bin/mstflint": {Mode: 0o755}, "usr/bin/mstconfig": {Mode: 0o755}}
	on(t, h).run("mft", "mft-archive=old.deb").exits(0).blames().neverSays("apt-get")
	on(t, h).run("linktype", "link-type=ib", "dry-run").says(private+"mstconfig -d 0000:11:00.0", " mstconfig -d 0000:62:00.0")
}

func TestMFTUsesItsOwnDeviceNames(t *testing.T) {
	h := withMFT(fixtures.Healthy(), "4.24.0-72")
	h.Write("/dev/mst/mt4103_pciconf0", "")
	h.Reply("^mst status", 0, `/dev/mst/mt4103_pci_cr0          - PCI direct access.
                                   domain:bus:dev.fn=0000:11:00.0 bar=0xf7d00000 size=0x100000
/dev/mst/mt4103_pciconf0         - PCI configuration cycles access.
                                   domain:bus:dev.fn=0000:11:00.0 addr.reg=88 data.reg=92 cr_bar.gw_offset=-1
`)
	h.Cards[0].MSTNode = "/dev/mst/mt4103_pciconf0"
	on(t, h).run("linktype", "link-type=eth", "port=/dev/mst/mt4103_pciconf0", "dry-run").
		says("mlxconfig -d /dev/mst/mt4103_pciconf0 -y set").neverSays("store the mode in 62:00.0")
}

func TestMlx5ModeWaitsForOneReboot(t *testing.T) {
	h := modern(ethernet())
	on(t, h).apply("link-type=ib").exits(3).blames("link-type-pending")
	on(t, h).apply("link-type=ib").exits(3).changesNothing()
	h.Reboot()
	on(t, h).apply("link-type=ib").exits(0).blames().want(near(h).Active(), "an Active port")
}

func TestCardResetSavesTheReboot(t *testing.T) {
	h := modern(ethernet())
	h.Provide("mstfwreset")
	on(t, h).run("linktype", "link-type=ib").exits(3).neverSays("mstfwreset")
	on(t, h).run("linktype", "link-type=ib", "restart-driver").exits(0).says("--level 3 --yes reset")
}

func TestEthernetOnlyModelRefusesInfiniBand(t *testing.T) {
	h := ethernet()
	for _, card := range h.Cards {
		card.Become(0x1015, "14.32.1010")
	}
	on(t, h).run("linktype", "link-type=ib").blames("link-type-unsupported").says("ConnectX-4 Lx has only Ethernet").changesNothing()
}

func TestBlueFieldsCPUModelIsExplained(t *testing.T) {
	h := ethernet()
	h.Cards[0].Become(0xa2d6, "24.33.1048")
	h.Reply("query INTERNAL_CPU_MODEL", 0, "         INTERNAL_CPU_MODEL                  EMBEDDED_CPU(1)\n")
	on(t, h).status().blames().says("BlueField-2", "EMBEDDED_CPU(1): the card's Arm cores own the ports")
}

func TestCardOfAVirtualMachineIsLeftAlone(t *testing.T) {
	h := fixtures.Healthy()
	h.AddCard(0x81, "eth").Driver = "vfio-pci"
	on(t, h).apply("link-type=ib").exits(0).says("info card-passed-through").changesNothing().want(len(started(h, "81:00.0")) == 0, "no tool on it")

	h.Cards = h.Cards[2:]
	on(t, h).fix().blames("card-passed-through").changesNothing()
}

func TestNamingACardAsksForNoLinkOnItsEmptyPort(t *testing.T) {
	h := fixtures.Healthy()
	on(t, h).apply("port=11:00.0", "image=/root/upgrade.bin").exits(3).blames("firmware-pending")
	h.Reboot()
	on(t, h).status("port=11:00.0/2").exits(1).blames("no-link")
}
