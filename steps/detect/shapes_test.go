package detect_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestALateBlueFieldIsBoundAgain(t *testing.T) {
	h := steptest.Modern(steptest.Ethernet())
	h.Cards[0].Become(0xa2dc, "32.39.2048")
	h.Cards[0].Driver = ""
	h.KernelLog = "[ 125.0] mlx5_core 0000:11:00.0: mlx5_function_enable:1145:(pid 400): " +
		"Firmware over 120000 MS in pre-initializing state, aborting\n[ 125.1] mlx5_core: probe of 0000:11:00.0 failed with error -110\n"
	steptest.On(t, h).Doctor().Blames("driver-failed").Says("before its Arm side had booted").NeverSays("needs a recovery flash")
	o := steptest.On(t, h).Fix().NeverSays("error driver-failed")
	o.Want(h.Cards[0].Driver == "mlx5_core", "the driver to be bound")
}

func TestTheNVLinkBridgeIsNamedAndGetsNoOpenSM(t *testing.T) {
	h, board := fixtures.Pair("ib", "ib")
	board.Switch = true
	h.Equip().Cards[0].Become(0x1021, "28.39.2048")
	h.Write(steptest.FirstCard+"/vpd", "\x82\x03\x00CX7\x90\x1a\x00VA\x17MLX:MN=MLNX:SMDL=SW_MNG\x78")
	steptest.On(t, h).Fix().Blames("nvlink-bridge").Says("nvidia-fabricmanager").ChangesNothing()
	steptest.On(t, h).Apply().ChangesNothing()
	steptest.On(t, h).Run("opensm", "port=11:00.0").Says("belongs to NVIDIA's fabric manager").ChangesNothing()
}

func TestTheSlotPowerMessageOfTwinsIsNoFault(t *testing.T) {
	here, peer := steptest.EquippedPair("eth", "eth")
	steptest.Modern(peer)
	fixtures.AddTwins(steptest.Near(steptest.Modern(here)))
	here.KernelLog = "[ 3.0] mlx5_core 0000:11:00.0: mlx5_pcie_event:326:(pid 165): Detected insufficient power on the PCIe slot (27W).\n"
	for _, card := range here.Cards {
		card.Ports[0].PullCable()
	}
	steptest.On(t, here).Doctor().Blames("no-link").NeverSays("slot-power-low")
}

func TestABondWhoseDeviceWasRenamedHasNotFailed(t *testing.T) {
	const second = "/sys/devices/pci0000:10/0000:10:00.0/0000:11:00.1"
	h := steptest.Modern(steptest.Ethernet())
	h.Files["/sys/bus/pci/devices/0000:11:00.1"] = fixtures.File{Target: second}
	h.Files[second+"/driver"] = fixtures.File{Target: "/sys/bus/pci/drivers/mlx5_core"}
	h.Write(second+"/vendor", "0x15b3\n")
	h.Write(second+"/device", "0x1017\n")
	h.Write(second+"/net/enp17s0f1/type", "1\n")
	steptest.On(t, h).Doctor().Blames("driver-failed")
	for _, member := range []string{steptest.FirstCard + "/net/enp17s0", second + "/net/enp17s0f1"} {
		h.Files[member+"/master"] = fixtures.File{Target: "/sys/devices/virtual/net/bond0"}
	}
	steptest.On(t, h).Doctor().Blames()
}
