package mft_test

import (
	"testing"

	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/fixtures/image"
	"ibwizard/steps/mft"
	"ibwizard/steps/steptest"
)

func TestOlderToolsAreUnpackedForTheOldCardAlone(t *testing.T) {
	const private = state.Dir + "/tools/from-old.deb/usr/bin/"
	h := steptest.Ethernet()
	h.Cards[1].Become(steptest.ConnectX5, "16.35.2000")
	steptest.WithMstflint(h, "4.31.0").Write("/root/old.deb", "")
	h.Archives["/root/old.deb"] = map[string]fixtures.File{"usr/bin/mstflint": {Mode: 0o755}, "usr/bin/mstconfig": {Mode: 0o755}}
	steptest.On(t, h).Run("mft", "mft-archive=old.deb").Exits(0).Blames().NeverSays("apt-get")
	steptest.On(t, h).Run("linktype", "link-type=ib", "dry-run").Says(private+"mstconfig -d 0000:11:00.0", " mstconfig -d 0000:62:00.0")
}

func TestMFTUsesItsOwnDeviceNames(t *testing.T) {
	h := steptest.WithMFT(fixtures.Healthy(), "4.24.0-72")
	h.Write("/dev/mst/mt4103_pciconf0", "")
	h.Reply("^mst status", 0, `/dev/mst/mt4103_pci_cr0          - PCI direct access.
                                   domain:bus:dev.fn=0000:11:00.0 bar=0xf7d00000 size=0x100000
/dev/mst/mt4103_pciconf0         - PCI configuration cycles access.
                                   domain:bus:dev.fn=0000:11:00.0 addr.reg=88 data.reg=92 cr_bar.gw_offset=-1
`)
	h.Cards[0].MSTNode = "/dev/mst/mt4103_pciconf0"
	steptest.On(t, h).Run("linktype", "link-type=eth", "port=/dev/mst/mt4103_pciconf0", "dry-run").
		Says("mlxconfig -d /dev/mst/mt4103_pciconf0 -y set").NeverSays("store the mode in 62:00.0")
}

func TestToolsThatDroppedTheCardAreNeverRunOnIt(t *testing.T) {
	steptest.Each(t, map[string]*fixtures.Host{
		"mstconfig says unsupported device": steptest.WithMstflint(fixtures.Healthy(), "4.26.0"),
		"mstflint crashes":                  steptest.WithMstflint(fixtures.Healthy(), "4.30.0"),
		"MFT does not list the card":        steptest.WithMFT(fixtures.Healthy(), "4.28.0-92"),
	}, func(t *testing.T, h *fixtures.Host) {
		steptest.On(t, h).Status().Blames("mft-too-new").Says("--mft-archive").Want(len(steptest.Started(h, " -d ")) == 0, "no tool on the card")
	})
}

func TestWithoutRootTheCardIsFoundAndRootIsNamed(t *testing.T) {
	h := fixtures.Healthy()
	h.UID = 1000
	steptest.On(t, h).Status().Blames().Says("ConnectX-3 Pro", "the firmware tools need root")
}

func TestMFTWorksWithoutItsKernelModules(t *testing.T) {
	h := steptest.WithMFT(fixtures.Fresh().Equip(), "4.24.0-72")
	steptest.On(t, h).Run("linktype", "link-type=ib").Exits(0).Says("mlxconfig -d 0000:11:00.0 -y set").
		Want(len(steptest.Started(h, "mst start")) == 0, "no mst start")
}

func TestLockdownBlocksOnlyTheFlash(t *testing.T) {
	steptest.Each(t, map[string]*fixtures.Host{
		"mstflint":                      fixtures.Stuck(),
		"MFT with its modules rejected": steptest.WithMFT(fixtures.Stuck(), "4.24.0-72"),
	}, func(t *testing.T, h *fixtures.Host) {
		h.Write("/sys/kernel/security/lockdown", "none [integrity] confidentiality\n")
		steptest.On(t, h).Apply().Exits(0).Blames("kernel-lockdown").Says("Secure Boot").Want(steptest.Near(h).Active(), "an Active port")
		steptest.On(t, h).Run("firmware", "image=upgrade.bin").Exits(1).Says("firmware blocked", "lockdown").ChangesNothing()
	})
}

func TestMstflintIsInstalledOnlyWhereItWouldFit(t *testing.T) {
	h := fixtures.Healthy()
	h.Purge("mstflint")
	steptest.On(t, h).Status().Says("mft-missing")
	steptest.On(t, h).Run("mft").Exits(0).Says("--force-confold mstflint", "mft ok")
	steptest.On(t, h).Run("mft").Exits(0).ChangesNothing()

	h.Purge("mstflint")
	steptest.On(t, steptest.Runs(h, "debian", "", "13", "apt-get")).Run("mft").Blames("mft-too-new").ChangesNothing()
}

func TestToolsOlderThanTheCardAreNamed(t *testing.T) {
	const connectX8 = 0x1023
	h := steptest.Ethernet()
	for _, card := range h.Cards {
		card.Become(connectX8, "40.43.1014")
	}
	steptest.On(t, h).Status().Blames("mft-too-old").Want(len(steptest.Started(h, "mstconfig -d")) == 0, "no tool on the card")
}

// offer puts a package of mstflint in root's home.
func offer(h *fixtures.Host, version string, otherFiles ...string) {
	h.Write("/root/tools.deb", "")
	files := map[string]fixtures.File{"usr/bin/mstflint": {Mode: 0o755}, "usr/bin/mstconfig": {Mode: 0o755}}
	for _, name := range otherFiles {
		files[name] = fixtures.File{}
	}
	h.Archives["/root/tools.deb"] = files
	h.Reply("/mstconfig --version", 0, "mstconfig, mstflint "+version+", Git SHA Hash: N/A\n")
}

func TestAnUnpackedToolIsGivenItsOwnDatabase(t *testing.T) {
	h := steptest.Modern(steptest.Ethernet())
	h.Purge("mstflint")
	offer(h, "4.31.0")
	steptest.On(t, h).Run("mft", "mft-archive=tools.deb").Says("mft failed", "mlxconfig_host.db")

	offer(h, "4.31.0", "usr/share/mstflint/mlxconfig_dbs/mlxconfig_host.db")
	steptest.On(t, h).Run("mft", "mft-archive=tools.deb").Exits(0)
	steptest.On(t, h).Run("linktype", "link-type=ib").Exits(3).Want(steptest.Near(h).Stored == "ib", "the mode stored")
	h.Write("/root/fw.bin", string(image.Make(image.Spec{Version: "16.35.3006"})))
	steptest.On(t, h).Run("firmware", "image=fw.bin").Exits(3).Says("save the card's settings")
}

const connectX2 = 0x673c

func TestAConnectX2IsNotOfferedToolsThatHaveDroppedIt(t *testing.T) {
	h := fixtures.Healthy()
	h.Cards[0].DeviceID, h.Cards[1].DeviceID = connectX2, connectX2
	o := steptest.On(t, h).Status().Blames("mft-too-new").Says("mstflint 3.8").NeverSays("4.25")
	o.Env.Requested = true
	result := mft.Step{}.Probe(t.Context(), o.Env)
	question := mft.Step{}.Ask(o.Env, result)
	o.Want(question != nil && len(question.Default) == 0, "no download on offer, not %v", question)
}

func TestAnArchiveThatServesOnlySomeCardsIsNoFailure(t *testing.T) {
	h := steptest.WithMstflint(fixtures.Healthy(), "4.31.0")
	h.Cards[0].DeviceID = connectX2
	offer(h, "4.25.0")
	steptest.On(t, h).Run("mft", "mft-archive=tools.deb").Exits(0).Says("fits the ConnectX-3 Pro", "too new for the ConnectX-2")
	steptest.On(t, h).Run("mft", "mft-archive=tools.deb").Exits(0).ChangesNothing()
}
