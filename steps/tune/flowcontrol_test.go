package tune_test

import (
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestTheEndsOfACableAreComparedForPauseAndPFC(t *testing.T) {
	type ends struct {
		near, far fixtures.Phy
		differ    bool
		words     string
	}
	steptest.Each(t, map[string]ends{
		"defaults":         {words: "Pause is on. PFC is off."},
		"pause at one end": {far: fixtures.Phy{Pause: &exec.Pause{}}, differ: true, words: "peer:62:00.0/1: Pause is off."},
		"one way":          {fixtures.Phy{Pause: &exec.Pause{TX: true}}, fixtures.Phy{Pause: &exec.Pause{RX: true}}, false, "sent, and not obeyed"},
		"nobody obeys":     {fixtures.Phy{Pause: &exec.Pause{TX: true}}, fixtures.Phy{Pause: &exec.Pause{TX: true}}, true, "not obeyed"},
		"the same PFC":     {fixtures.Phy{PFC: 0x18}, fixtures.Phy{PFC: 0x18}, false, "priorities 3 and 4"},
		"other priorities": {fixtures.Phy{PFC: 0x08}, fixtures.Phy{PFC: 0x10}, true, "priority 4"},
		"no DCB":           {far: fixtures.Phy{NoDCB: true}, words: "no setting for PFC"},
	}, func(t *testing.T, e ends) {
		here, peer := steptest.AddressedPair(t, "eth")
		steptest.On(t, here, peer).Run("tune").Exits(0)
		steptest.Near(here).Phy, steptest.Near(peer).Phy = e.near, e.far
		o := steptest.On(t, here, peer).Run("tune").Exits(0).ChangesNothing().Says(e.words)
		if e.differ {
			o.Blames("flow-control-differs")
		} else {
			o.NeverSays("flow-control-differs")
		}
	})
}

func TestInfiniBandHasNoPause(t *testing.T) {
	steptest.On(t, fixtures.Healthy()).Run("tune").Exits(0).NeverSays("Pause", "PFC")
}
