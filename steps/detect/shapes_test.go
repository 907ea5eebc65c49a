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
	h, _ := fixtures.Pair("ib", "ib")
	steptest.Near(h).ThroughSwitch()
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

	h.Write("/sys/class/net/bond0/bonding/slaves", "enp17s0 enp17s0f1\n")
	for _, name := range []string{"bond0", "enp17s0f1", "11:00.1"} {
		steptest.On(t, h).Status("port=" + name).Says("working on 11:00.0/1")
	}
}

func TestASensorAtItsLimitIsAWarning(t *testing.T) {
	h := steptest.Modern(steptest.Ethernet())
	for name, value := range map[string]string{
		"temp1_input": "60000", "temp1_crit": "105000", "temp2_input": "69000", "temp2_crit": "70000", "temp2_label": "Module0",
	} {
		h.Write(steptest.FirstCard+"/hwmon/hwmon3/"+name, value+"\n")
	}
	steptest.On(t, h).Doctor().Blames()
	h.Write(steptest.FirstCard+"/hwmon/hwmon3/temp2_input", "82000\n")
	steptest.On(t, h).Doctor().Blames("card-hot").Says("Module0 reads 82 C")
}

func TestTheNarrowTwinIsNamed(t *testing.T) {
	here, peer := steptest.EquippedPair("eth", "eth")
	steptest.Modern(peer)
	fixtures.AddTwins(steptest.Near(steptest.Modern(here)))
	here.Cards[1].Width = 2
	steptest.On(t, here).Status().Says("63 Gb/s together, since that of 21:00.0/1 is only PCIe 3.0 x2")
}
