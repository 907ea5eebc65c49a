package detect_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestBlueFieldsCPUModelIsExplained(t *testing.T) {
	h := steptest.Ethernet()
	h.Cards[0].Become(0xa2d6, "24.33.1048")
	h.Reply("query INTERNAL_CPU_MODEL", 0, "         INTERNAL_CPU_MODEL                  EMBEDDED_CPU(1)\n")
	steptest.On(t, h).Status().Blames().Says("BlueField-2", "EMBEDDED_CPU(1): the card's Arm cores own the ports")
}

func TestCardOfAVirtualMachineIsLeftAlone(t *testing.T) {
	h := fixtures.Healthy()
	h.AddCard(0x81, "eth").Driver = "vfio-pci"
	steptest.On(t, h).Apply("link-type=ib").Exits(0).Says("info card-passed-through").ChangesNothing().
		Want(len(steptest.Started(h, "81:00.0")) == 0, "no tool on it")

	h.Cards = h.Cards[2:]
	steptest.On(t, h).Fix().Blames("card-passed-through").ChangesNothing()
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
	for name, value := range map[string]string{"vendor": "0x15b3", "device": "0x1007", "max_link_speed": "8.0 GT/s PCIe",
		"max_link_width": "8"} {
		h.Write(slot+"/0000:11:00.0/"+name, value+"\n")
	}
	steptest.On(t, h).Status().Says("warning pcie-limited", "PCIe 3.0 x4 at 0000:0f:00.0")
}

func TestAdapterBoardWithLittlePowerAndASlowLink(t *testing.T) {
	h := steptest.Modern(steptest.Ethernet())
	steptest.Unplug(h)
	h.Write(steptest.FirstCard+"/current_link_speed", "2.5 GT/s PCIe\n")
	h.KernelLog = "[ 1.7] mlx5_core 0000:11:00.0: mlx5_pcie_event:299:(pid 324): Detected insufficient power on the PCIe slot (25W).\n"
	steptest.On(t, h).Doctor().Blames("no-link", "slot-power-low", "pcie-limited").Says("PCIe 1.0 x8")
}

func TestCardInFlashRecovery(t *testing.T) {
	h := fixtures.NewHost()
	card := h.AddCard(0x11, "ib")
	card.DeviceID, card.Driver = 0x209, ""
	steptest.On(t, h).Fix().Blames("card-in-recovery").ChangesNothing()
}

func TestDriverThatGaveUpIsExplainedFromTheKernelLog(t *testing.T) {
	type report struct {
		host     *fixtures.Host
		log, fix string
	}
	steptest.Each(t, map[string]report{
		"missing UAR": {fixtures.Stuck(), "[ 2.1] mlx4_core 0000:11:00.0: Missing UAR, aborting\n", "pci=realloc=off"},
		"firmware never starts": {steptest.Modern(fixtures.Stuck()),
			"[ 121.3] mlx5_core 0000:11:00.0: mlx5_function_setup:1236:(pid 182): " +
				"Firmware over 120000 MS in pre-initializing state, aborting\n" +
				"[ 121.4] mlx5_core: probe of 0000:11:00.0 failed with error -16\n", "recovery flash"},
	}, func(t *testing.T, r report) {
		r.host.Cards[0].Driver, r.host.KernelLog = "", r.log
		steptest.On(t, r.host).Fix().Blames("driver-failed").Says(r.fix).ChangesNothing()
	})
}

func TestKernelWithoutMlx4(t *testing.T) {
	h := steptest.Runs(fixtures.Stuck(), "rhel", "fedora", "10.0", "dnf")
	h.Cards[0].Driver, h.Cards[1].Driver = "", ""
	h.Reply("^modprobe -R", 1, "")
	steptest.On(t, h).Fix().Blames("driver-missing").Says("kmod-mlx4").ChangesNothing()
}

func TestWithNoCardTheOtherStepsWait(t *testing.T) {
	steptest.On(t, fixtures.NewHost()).Apply().Exits(1).Blames("no-card").ChangesNothing()
}

func TestOnlyTheCardWithoutADriverIsBound(t *testing.T) {
	h := fixtures.Healthy()
	h.Cards[1].Driver = ""
	steptest.On(t, h).Status().Says("error driver-not-bound: 62:00.0")
	steptest.On(t, h).Run("detect").Exits(0).Says("echo 0000:62:00.0 > /sys/bus/pci/drivers/mlx4_core/bind").NeverSays("echo 0000:11:00.0")
	steptest.On(t, h).Run("detect").Exits(0).ChangesNothing()
}

func TestNarrowSlotIsAFaultOnlyWhereItHoldsTheLinkBack(t *testing.T) {
	h := fixtures.Healthy()
	h.Cards[0].Width = 4
	steptest.On(t, h).Status().Says("warning pcie-limited")
	steptest.Near(h).Cable, steptest.Near(h).Far.Cable = "SDR", "SDR"
	steptest.On(t, h).Status().Says("info pcie-limited")
}
