package checklist_test

import (
	"testing"

	"ibwizard/fixtures"
)

// The cases files retell failures that people have reported in public, each on a small host of our own.

func TestToolsThatDroppedTheCardAreNeverRunOnIt(t *testing.T) {
	each(t, map[string]*fixtures.Host{
		"mstconfig says unsupported device": withMstflint(fixtures.Healthy(), "4.26.0"),
		"mstflint crashes":                  withMstflint(fixtures.Healthy(), "4.30.0"),
		"MFT does not list the card":        withMFT(fixtures.Healthy(), "4.28.0-92"),
	}, func(t *testing.T, h *fixtures.Host) {
		on(t, h).status().blames("mft-too-new").says("--mft-archive").want(len(started(h, " -d ")) == 0, "no tool on the card")
	})
}

func TestWithoutRootTheCardIsFoundAndRootIsNamed(t *testing.T) {
	h := fixtures.Healthy()
	h.UID = 1000
	on(t, h).status().blames().says("ConnectX-3 Pro", "the firmware tools need root")
}

func TestMFTWorksWithoutItsKernelModules(t *testing.T) {
	h := withMFT(fixtures.Fresh().Equip(), "4.24.0-72")
	on(t, h).run("linktype", "link-type=ib").exits(0).says("mlxconfig -d 0000:11:00.0 -y set").
		want(len(started(h, "mst start")) == 0, "no mst start")
}

func TestLockdownBlocksOnlyTheFlash(t *testing.T) {
	each(t, map[string]*fixtures.Host{
		"mstflint":                      fixtures.Stuck(),
		"MFT with its modules rejected": withMFT(fixtures.Stuck(), "4.24.0-72"),
	}, func(t *testing.T, h *fixtures.Host) {
		h.Write("/sys/kernel/security/lockdown", "none [integrity] confidentiality\n")
		on(t, h).apply().exits(0).blames("kernel-lockdown").says("Secure Boot").want(near(h).Active(), "an Active port")
		on(t, h).run("firmware", "image=upgrade.bin").exits(1).says("firmware blocked", "lockdown").changesNothing()
	})
}

func TestUnreadableSettingsAreNoFault(t *testing.T) {
	h := ethernet()
	h.Reply("^mstconfig .* query", 3, "-E- Failed to query device current configuration\n")
	on(t, h).status().blames()
	on(t, h).run("linktype", "link-type=ib", "dry-run").says("Failed to query device current configuration", "a service sets it at each boot")
}

func TestEthernetOnlyFirmwareIsNamed(t *testing.T) {
	h := ethernet()
	h.Cards[0].EthernetOnly, h.Cards[1].EthernetOnly = true, true
	on(t, h).run("linktype", "link-type=ib").blames("link-type-unsupported").says("Ethernet-only").changesNothing()

	h.Purge("mstflint")
	on(t, h).run("linktype", "link-type=ib").says("error link-type-unsupported")
}

func TestBlankGUIDsAfterACrossflash(t *testing.T) {
	h := fixtures.Healthy()
	h.Cards[1].GUID = ^uint64(0)
	on(t, h).doctor().blames("guid-blank").says("62:00.0 has no GUIDs", " sg")
}

func TestCardInFlashRecovery(t *testing.T) {
	h := fixtures.NewHost()
	card := h.AddCard(0x11, "ib")
	card.DeviceID, card.Driver = 0x209, ""
	on(t, h).fix().blames("card-in-recovery").changesNothing()
}

func TestFlintsOwnRefusalOfABurnIsExplained(t *testing.T) {
	type refusal struct{ said, advice string }
	each(t, map[string]refusal{
		"controlled firmware": {"Changing PSID is unsupported under controlled FW", "the card's own PSID"},
		"encrypted image":     {"Burning encrypted image on non-encrypted device is not allowed", "an image that is not encrypted"},
		"write protection":    {"Flash is write protected", "lifts the protection"},
		"pending reset":       {"The firmware image was already updated on flash, pending reset.", "reboot, and burn again"},
	}, func(t *testing.T, r refusal) {
		h := fixtures.Healthy()
		h.Reply(" burn$", 1, "-E- "+r.said+"\n")
		on(t, h).run("firmware", "image=other-board.bin", "allow-psid-change").says("firmware failed", r.said, r.advice).
			want(len(started(h, " burn")) == 1, "one try, and no stronger flag")
	})
}

func TestRetailImageOnAnOEMCardNamesBothBoardsAndTheRisk(t *testing.T) {
	h := fixtures.Healthy()
	on(t, h).run("firmware", "image=other-board.bin").refuses("wrong-psid").says("HP_1380110017", "MT_1090111019", "--allow-psid-change")
	on(t, h).run("firmware", "image=other-board.bin", "allow-psid-change").says("can cost a port or the card").
		want(len(started(h, "--allow_psid_change burn")) == 2, "a crossflash of both cards").
		want(len(started(h, "nofs"))+len(started(h, "ignore_dev_data")) == 0, "no flag that erases the card's GUIDs")
}

func TestDriverThatGaveUpIsExplainedFromTheKernelLog(t *testing.T) {
	type report struct {
		host     *fixtures.Host
		log, fix string
	}
	each(t, map[string]report{
		"missing UAR": {fixtures.Stuck(), "[ 2.1] mlx4_core 0000:11:00.0: Missing UAR, aborting\n", "pci=realloc=off"},
		"firmware never starts": {modern(fixtures.Stuck()),
			"[ 121.3] mlx5_core 0000:11:00.0: mlx5_function_setup:1236:(pid 182): Firmware over 120000 MS in pre-initializing state, aborting\n" +
				"[ 121.4] mlx5_core: probe of 0000:11:00.0 failed with error -16\n", "recovery flash"},
	}, func(t *testing.T, r report) {
		r.host.Cards[0].Driver, r.host.KernelLog = "", r.log
		on(t, r.host).fix().blames("driver-failed").says(r.fix).changesNothing()
	})
}

func TestModeThatARebootDidNotBringNeedsAPowerCycle(t *testing.T) {
	h := modern(ethernet())
	h.Write("/sys/class/dmi/id/sys_vendor", "VMware, Inc.\n")
	on(t, h).run("linktype", "link-type=ib", "restart-driver").exits(3).want(len(started(h, "fwreset")) == 0, "no reset in a virtual machine")
	h.Write("/proc/sys/kernel/random/boot_id", "a reboot that reset no card\n")
	on(t, h).run("linktype", "link-type=ib").exits(1).blames("power-cycle-needed").changesNothing()
}

func TestOFEDThatDroppedTheCard(t *testing.T) {
	h := withOFED(fixtures.Stuck(), "MLNX_OFED_LINUX-5.8-1.1.2.1")
	h.Modules["mlx4_ib"] = false
	on(t, h).fix().blames("ofed-drops-card").says("kernel's own driver").changesNothing()
}

func TestOFEDThatBreaksAnInboxModule(t *testing.T) {
	h := withOFED(modern(ethernet()), "MLNX_OFED_LINUX-24.04-0.6.6.0")
	h.KernelLog = "[ 9.1] ksmbd: disagrees about version of symbol ib_mr_pool_destroy\n"
	on(t, h).status().blames().says("does not load with this stack: ksmbd")

	h.Modules["mlx_compat"] = false
	h.Reply("openibd restart", 1, "rmmod: ERROR: Module rdma_cm is in use by: ksmbd\n")
	on(t, h).run("packages", "restart-driver").says("the module ksmbd keeps the stack from unloading")
}

func TestKernelThatOutranOFED(t *testing.T) {
	h := withOFED(modern(fixtures.Stuck()), "MLNX_OFED_LINUX-5.8-1.1.2.1")
	h.Modules["mlx5_ib"] = false
	h.Reply("^modinfo -n ib_core", 0, "/lib/modules/6.1.0-59-amd64/kernel/drivers/infiniband/core/ib_core.ko\n")
	on(t, h).fix().blames("ofed-modules-missing").changesNothing()
}
