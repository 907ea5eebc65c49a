package linktype_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestNamingACardAsksForNoLinkOnItsEmptyPort(t *testing.T) {
	h := fixtures.Healthy()
	steptest.On(t, h).Apply("port=11:00.0", "image=/root/upgrade.bin").Exits(3).Blames("firmware-pending")
	h.Reboot()
	steptest.On(t, h).Status("port=11:00.0/2").Exits(1).Blames("no-link")
}

func TestOneHostAloneSuspectsTheFarEndsMode(t *testing.T) {
	here, _ := steptest.EquippedPair("ib", "eth")
	steptest.On(t, here).Doctor().Blames("no-link").Says("in the same mode")
}

func TestHotModuleTakesTheLinkDown(t *testing.T) {
	steptest.Each(t, map[string]string{
		"with the card's address": "mlx5_core 0000:11:00.0: Port module event[error]: module 0, Cable error, High Temperature\n",
		"without":                 "mlx5_core: Port module event[error]: module 0, Cable error, High Temperature\n",
	}, func(t *testing.T, log string) {
		h := steptest.Modern(steptest.Ethernet())
		steptest.Unplug(h)
		h.KernelLog = log
		steptest.On(t, h).Doctor().Blames("no-link").Says("High Temperature", "Cool it")
	})
}

func TestEmptyPortIsAFaultOnlyWhenAskedFor(t *testing.T) {
	steptest.On(t, fixtures.Healthy()).Doctor("port=11:00.0/2").Blames("no-link")
}

func TestIdleEthernetPortsAreNotBlamedForAPulledCable(t *testing.T) {
	h := steptest.Ethernet()
	steptest.On(t, h).Run("ip", "address="+steptest.FirstPort+"=10.9.0.1/24").Exits(0)
	steptest.Unplug(h)
	steptest.On(t, h).Doctor().Blames("no-link")
}

func TestDisabledPortIsEnabled(t *testing.T) {
	h := fixtures.Healthy()
	steptest.Near(h).Disabled = true
	steptest.On(t, h).Doctor().Blames("port-disabled")
	steptest.On(t, h).Run("linktype").Exits(0).Want(steptest.Near(h).Active(), "an Active port")
}

func TestEthernetInterfacesAreBroughtUp(t *testing.T) {
	h := fixtures.Fresh().Equip()
	steptest.On(t, h).Doctor().Blames("interface-down")
	steptest.On(t, h).Run("linktype", "link-type=eth").Exits(0).Want(steptest.Near(h).Active(), "an Active port")
}

func TestOnlyTheEndInTheWrongModeIsSwitched(t *testing.T) {
	here, peer := steptest.EquippedPair("ib", "eth")
	steptest.On(t, here, peer).Doctor().Blames("link-type-mismatch")
	steptest.On(t, here, peer).Run("linktype", "link-type=ib").Exits(0).Want(len(here.Ran) == 0, "this end left alone").
		Want(steptest.Near(peer).Mode == "ib" && steptest.Near(peer).Stored == "ib", "the peer's end InfiniBand, now and at boot")
}

func TestAnEmptyCageIsNotADisabledPort(t *testing.T) {
	h := steptest.Modern(fixtures.Healthy())
	steptest.Unplug(h)
	steptest.On(t, h).Doctor().Blames("no-link").Says("no cable", "Plug a cable")
	steptest.On(t, h).Run("linktype").Blames("no-link").ChangesNothing()

	// Without root nothing tells the two apart.
	h.UID = 1000
	steptest.On(t, h).Status().Blames("no-link").Says("both for an empty cage and")
}

func TestADisabledPortWithACableIsEnabled(t *testing.T) {
	h := steptest.Modern(fixtures.Healthy())
	steptest.Near(h).Disabled = true
	steptest.On(t, h).Doctor().Blames("port-disabled")
	steptest.On(t, h).Run("linktype").Exits(0).Want(steptest.Near(h).Active(), "an Active port")
}
