package opensm_test

import (
	"path"
	"slices"
	"strings"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/steptest"
)

func TestNoSubnetManagerAndASlowCableAreTwoCauses(t *testing.T) {
	h := steptest.Modern(fixtures.Stuck())
	h.Purge("opensm")
	steptest.Near(h).Cable, steptest.Near(h).Far.Cable = "QDR", "QDR"
	steptest.On(t, h).Doctor().Blames("sm-not-installed", "link-slow")
	steptest.On(t, h).Fix().Blames("link-slow")
}

func TestOpenSMIsGivenItsPortBesideAnotherVendorsDevice(t *testing.T) {
	h := steptest.Runs(fixtures.Stuck(), "rocky", "rhel", "9.4", "dnf")
	delete(h.Files, "/etc/default/opensm")
	h.Write("/sys/class/infiniband/irdma0/ports/1/link_layer", "Ethernet\n")
	h.Write("/sys/class/infiniband/irdma0/device/vendor", "0x8086\n")
	steptest.On(t, h).Apply().Exits(0).Says("GUIDS=0x0002c90300a10001", "left alone: irdma0")
}

func TestSecondFabricGetsASecondOpenSM(t *testing.T) {
	h := fixtures.Healthy()
	second := h.Cards[0].Ports[1]
	fixtures.Connect(second, h.Cards[1].Ports[1], "FDR")
	steptest.On(t, h).Doctor().Blames("sm-wrong-port").Says("11:00.0/2 is stuck")
	steptest.On(t, h).Fix().Blames()
	h.Reboot()
	steptest.On(t, h).Doctor().Blames().Want(steptest.Near(h).Active() && second.Active(), "both links Active")
}

func TestSystemsOpenSMOnAnNDRSwitch(t *testing.T) {
	here, _ := steptest.EquippedPair("ib", "ib")
	steptest.Near(steptest.Modern(here)).Cable = "NDR"
	steptest.Near(here).ThroughSwitch()
	steptest.On(t, here).Fix().Blames("sm-too-old").Says("NVIDIA's opensm")
}

func TestVirtualFunctionThatStaysDown(t *testing.T) {
	here, _ := steptest.EquippedPair("ib", "ib")
	here.Cards[0].Become(0x1018, "16.35.2000")
	here.Write(steptest.FirstCard+"/infiniband/ibp17s0/ports/1/state", "1: DOWN\n")
	here.Write(steptest.FirstCard+"/infiniband/ibp17s0/ports/1/gids/0", "fe80:0000:0000:0000:0000:0000:0000:0000\n")
	steptest.On(t, here).Fix().Blames("sm-not-reaching").Says("virtual function needs GUIDs").ChangesNothing()
}

func TestDoctorFindsNoFaultInAnEthernetLinkWithoutOpenSM(t *testing.T) {
	h := steptest.Ethernet()
	h.Purge("opensm")
	steptest.On(t, h).Doctor().Blames()
}

func TestMaskedOpenSMIsUnmasked(t *testing.T) {
	h := fixtures.Stuck()
	h.Files["/etc/systemd/system/opensm.service"] = fixtures.File{Target: "/dev/null"}
	steptest.On(t, h).Doctor().Blames("sm-stopped").Says("masked")
	steptest.On(t, h).Fix().Blames()
}

func TestNoSubnetManagerIsStartedBesideALiveOne(t *testing.T) {
	here, far := fixtures.Pair("ib", "ib")
	far.Equip().Label = ""
	steptest.On(t, far).Run("opensm").Exits(0)

	steptest.On(t, here).Apply().Exits(0).Says("the fabric has its own").
		Want(len(steptest.Started(here, "opensm")) == 0, "opensm neither installed nor started")
	steptest.On(t, here).Doctor().Blames()
	steptest.On(t, here).Run("opensm", "second-sm").Exits(0).Says("start opensm on 11:00.0/1")
}

func TestOpenSMsPortIsNamedBeforeItsPackageStartsIt(t *testing.T) {
	h := fixtures.Stuck()
	h.Purge("opensm")
	o := steptest.On(t, h).Run("opensm").Exits(0)
	at := func(text string) int {
		return slices.IndexFunc(o.Ran, func(line string) bool { return strings.Contains(line, text) })
	}
	o.Want(at("/etc/default/opensm") >= 0 && at("/etc/default/opensm") < at("apt-get install"), "PORTS= written first")
}

func TestSubnetManagerOnNeitherEndIsOneFinding(t *testing.T) {
	here, peer := steptest.EquippedPair("ib", "ib")
	here.Purge("opensm")
	o := steptest.On(t, here, peer).Doctor().Blames("sm-stopped")
	o.Want(o.Findings()[1].Severity == "info", "one finding for the cable")
	steptest.On(t, here, peer).Fix().Blames().Want(len(here.Ran) == 0, "the opensm that is there used")
}

func TestArchIsToldWhereOpenSMIs(t *testing.T) {
	h := steptest.Runs(fixtures.Stuck(), "arch", "", "", "pacman")
	h.Purge("opensm")
	steptest.On(t, h).Fix().Blames("sm-not-installed").Says("AUR").ChangesNothing()
}

func TestEachFaultOfOpenSMIsNamedAndStaysMended(t *testing.T) {
	steptest.Each(t, map[string]string{
		"stuck": "sm-stopped", "no-opensm": "sm-not-installed", "wrong-port": "sm-wrong-port",
		"sm-hung": "sm-failing", "sm-gone": "sm-gone", "not-at-boot": "sm-not-at-boot",
	}, func(t *testing.T, code string) {
		h := steps.First(fixtures.Demos, func(demo fixtures.Demo) bool { return demo.Name == path.Base(t.Name()) }).New()
		steptest.On(t, h).Run("opensm", "dry-run").Blames(code).ChangesNothing()
		steptest.On(t, h).Run("opensm").Exits(0).Blames().Want(steptest.Near(h).Active(), "an Active port")
		h.Reboot()
		steptest.On(t, h).Run("opensm").Exits(0).ChangesNothing().Want(steptest.Near(h).Active(), "an Active port after a reboot")
	})
}
