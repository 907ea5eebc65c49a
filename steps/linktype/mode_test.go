package linktype_test

import (
	"strings"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestWithToolsTooNewTheModeStillLasts(t *testing.T) {
	h := steptest.Runs(fixtures.Fresh(), "debian", "", "13", "apt-get")
	steptest.On(t, h).Apply("link-type=ib").Exits(0).Blames("mft-too-new").
		Want(len(steptest.Started(h, "mstflint")) == 0, "no mstflint installed")
	h.Reboot()
	steptest.On(t, h).Doctor().Blames().Want(steptest.Near(h).Active() && steptest.Near(h).
		Stored == "eth", "an Active port that the card does not store")
}

func TestMlx5ModeWaitsForOneReboot(t *testing.T) {
	h := steptest.Modern(steptest.Ethernet())
	steptest.On(t, h).Apply("link-type=ib").Exits(3).Blames("link-type-pending")
	steptest.On(t, h).Apply("link-type=ib").Exits(3).ChangesNothing()
	h.Reboot()
	steptest.On(t, h).Apply("link-type=ib").Exits(0).Blames().Want(steptest.Near(h).Active(), "an Active port")
}

func TestCardResetSavesTheReboot(t *testing.T) {
	h := steptest.Modern(steptest.Ethernet())
	h.Provide("mstfwreset")
	steptest.On(t, h).Run("linktype", "link-type=ib").Exits(3).NeverSays("mstfwreset")
	steptest.On(t, h).Run("linktype", "link-type=ib", "restart-driver").Exits(0).Says("--level 3 --yes reset")
}

func TestEthernetOnlyModelRefusesInfiniBand(t *testing.T) {
	h := steptest.Ethernet()
	for _, card := range h.Cards {
		card.Become(0x1015, "14.32.1010")
	}
	steptest.On(t, h).Run("linktype", "link-type=ib").Blames("link-type-unsupported").
		Says("ConnectX-4 Lx has only Ethernet").ChangesNothing()
}

func TestUnreadableSettingsAreNoFault(t *testing.T) {
	h := steptest.Ethernet()
	h.Reply("^mstconfig .* query", 3, "-E- Failed to query device current configuration\n")
	steptest.On(t, h).Status().Blames()
	steptest.On(t, h).Run("linktype", "link-type=ib", "dry-run").
		Says("Failed to query device current configuration", "a service sets it at each boot")
}

func TestEthernetOnlyFirmwareIsNamed(t *testing.T) {
	h := steptest.Ethernet()
	h.Cards[0].EthernetOnly, h.Cards[1].EthernetOnly = true, true
	steptest.On(t, h).Run("linktype", "link-type=ib").Blames("link-type-unsupported").Says("Ethernet-only").ChangesNothing()

	h.Purge("mstflint")
	steptest.On(t, h).Run("linktype", "link-type=ib").Says("error link-type-unsupported")
}

func TestForcedSpeedAndRoCEVersionAreKeptForBoot(t *testing.T) {
	h := steptest.Ethernet()
	steptest.On(t, h).Run("linktype", "speed=56G", "roce=v1").Exits(0).
		Says("ethtool -s enp17s0 speed 56000", "IB/RoCE v1", "/etc/systemd/system/")
	steptest.On(t, h).Run("linktype", "speed=56G", "roce=v1").Exits(0).ChangesNothing()

	steptest.On(t, h).Run("linktype", "link-type=ib").Exits(0)
	for name := range h.Files {
		if strings.Contains(name, "ibwizard-speed") || strings.Contains(name, "ibwizard-roce") {
			t.Errorf("%s is left on an InfiniBand port", name)
		}
	}
}

func TestAPendingModeExcusesOnlyItsOwnCable(t *testing.T) {
	pendingBeside := func() (*fixtures.Host, *fixtures.Port) {
		h := fixtures.Healthy()
		pending, other := h.AddCard(0x71, "ib"), h.AddCard(0x72, "ib")
		pending.GUID, other.GUID = 0x0002c90300a20000, 0x0002c90300a30000
		steptest.Modern(h)
		fixtures.Connect(pending.Ports[0], other.Ports[0], h.Cards[0].Ports[0].Cable)
		pending.Ports[0].Stored = "eth"
		return h, h.Cards[0].Ports[0]
	}
	h, a := pendingBeside()
	h.Cards[3].Ports[0].ErrorsPerSecond = 5
	steptest.On(t, h).Status().Says("link-type-pending").NeverSays("link-errors")
	a.ErrorsPerSecond = 5
	steptest.On(t, h).Status().Says("link-type-pending", "errors are rising on 11:00.0/1")

	h, a = pendingBeside()
	a.Far.Far, a.Far = nil, nil
	steptest.On(t, h).Status("port=11:00.0/1", "port=71:00.0/1").Says("link-type-pending", "there is no link on 11:00.0/1")

	// With no link anywhere, a port without a cable that waits for its mode explains no other.
	h = steptest.Modern(fixtures.Stuck())
	a = h.Cards[0].Ports[0]
	a.Far.Far, a.Far = nil, nil
	h.AddCard(0x71, "ib").GUID = 0x0002c90300a20000
	steptest.Modern(h).Cards[2].Ports[0].Stored = "eth"
	steptest.On(t, h).Doctor().Says("link-type-pending", "no-link")
}

func TestSwitchingThereAndBackTakesTheIdlePortAlong(t *testing.T) {
	h := fixtures.Healthy()
	steptest.On(t, h).Apply("link-type=eth").Exits(0).Want(h.Cards[0].Ports[1].Mode == "eth", "port 2 taken along")
	o := steptest.On(t, h).Apply("link-type=ib").Exits(0)
	for _, card := range h.Cards {
		o.Want(card.Ports[1].Mode == "ib" && card.Ports[1].Stored == "ib", "port 2 of %s back", card.PCI())
	}
	// One that was set on purpose stays.
	steptest.On(t, h).Run("linktype", "port=11:00.0/2", "link-type=eth")
	steptest.On(t, h).Apply("link-type=ib").ChangesNothing()
}
