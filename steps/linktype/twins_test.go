package linktype_test

import (
	"strings"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/steptest"
)

func socketDirect() *fixtures.Host {
	h := steptest.Modern(steptest.Ethernet())
	h.Provide("mstfwreset")
	fixtures.AddTwins(steptest.Near(h))
	return h
}

func TestTwinsShareOneSettingAndOneRestart(t *testing.T) {
	h := socketDirect()
	o := steptest.On(t, h).Run("linktype", "link-type=ib", "restart-driver").Exits(0)
	sets, resets := steptest.Started(h, " set "), steptest.Started(h, " reset")
	o.Want(len(sets) == 2 && strings.HasSuffix(sets[0], "set LINK_TYPE_P1=1"), "one setting for each card, not %q", sets).
		Want(len(resets) == 2, "one restart of each card, not %q", resets)
	steptest.On(t, h).Undo("linktype", "restart-driver").Succeeds("in the undo").Want(h.Cards[2].Ports[0].Mode == "eth", "the twin back in its mode")
}

func TestTheModeOfOneTwinIsThatOfBoth(t *testing.T) {
	h := socketDirect()
	steptest.On(t, h).Run("linktype", "link-type=ib", "port=11:00.0/1", "dry-run").Says("21:00.0/1 (enp33s0)")
	steptest.On(t, h).Run("linktype", "link-type=11:00.0/1=ib", "link-type=21:00.0/1=eth").Refuses("bad-input").Says("one physical port")
}

func TestACableIsBlamedOnceForBothTwins(t *testing.T) {
	once := func(o steptest.Outcome, code string) {
		t.Helper()
		faults := steps.Where(o.Findings(), func(f steps.Finding) bool { return f.Kind.Code == code })
		o.Want(len(faults) == 1 && len(faults[0].Ports) >= 2, "one %s for all ends, not %v", code, faults)
	}
	h := socketDirect()
	steptest.Unplug(h)
	h.Cards[2].Ports[0].PullCable()
	o := steptest.On(t, h).Doctor("port=11:00.0/1", "port=21:00.0/1").Says("there is no link on 11:00.0/1 |")
	once(o.NeverSays("no cable in 21:00.0/1"), "no-link")

	h = socketDirect()
	steptest.Near(h).ErrorsPerSecond, h.Cards[2].Ports[0].ErrorsPerSecond = 5, 5
	once(steptest.On(t, h).Status(), "link-errors")
}

func TestFECIsThatOfBothTwins(t *testing.T) {
	h := socketDirect()
	steptest.On(t, h).Run("linktype", "fec=11:00.0/1=rs", "port=11:00.0/1", "dry-run").Says("enp33s0")
	steptest.On(t, h).Run("linktype", "fec=11:00.0/1=rs", "fec=21:00.0/1=off").Refuses("bad-input")
}

func TestNoModeIsStoredForAPortWhoseCageIsUnknown(t *testing.T) {
	h := steptest.Modern(steptest.Ethernet())
	h.Write("/sys/class/dmi/id/sys_vendor", "QEMU\n")
	for _, card := range h.Cards {
		card.GUID = 0 // or it would tell
	}
	steptest.On(t, h).Run("linktype", "link-type=ib").Blames("link-type-unsupported").Says("on the hypervisor").ChangesNothing()

	// What is stored may be the other port's.
	steptest.Near(h).Stored = "ib"
	steptest.On(t, h).Run("linktype", "link-type=eth").Exits(0).Blames().ChangesNothing()
}

func TestATwinThatIsDownBesideALinkIsNoMatterOfTheCable(t *testing.T) {
	here, peer := steptest.EquippedPair("eth", "eth")
	steptest.Modern(peer)
	fixtures.AddTwins(steptest.Near(steptest.Modern(here)))
	here.Cards[1].Ports[0].Up = false
	steptest.On(t, here).Doctor().Blames("interface-down").Says("warning interface-down", "only one PCI path").NeverSays("Reseat")
	steptest.On(t, here).Fix().Exits(0).Blames()
	here.Cards[1].Ports[0].PullCable()
	steptest.On(t, here).Doctor().Blames("link-slow").Says("The cable is fine")
}
