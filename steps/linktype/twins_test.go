package linktype_test

import (
	"strings"
	"testing"

	"ibwizard/fixtures"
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
