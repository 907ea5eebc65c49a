package linktype_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

// modernPair is two hosts with a ConnectX-5 each, and an Ethernet link.
func modernPair() (here, peer *fixtures.Host) {
	here, peer = steptest.EquippedPair("eth", "eth")
	return steptest.Modern(here), steptest.Modern(peer)
}

func TestAConnectX3WithoutACableHasNoForcedSpeed(t *testing.T) {
	here, peer := steptest.EquippedPair("eth", "eth")
	steptest.Unplug(here)
	steptest.On(t, here, peer).Doctor("port=" + steptest.FirstPort).Blames("no-link").NeverSays("forced")
	steptest.On(t, here).Run("linktype", "port="+steptest.FirstPort, "speed=auto").Blames("no-link").ChangesNothing()
}

func TestAConnectX3KeepsNegotiatingAtAForcedSpeed(t *testing.T) {
	here, peer := steptest.EquippedPair("eth", "eth")
	before := here.Configuration()
	steptest.On(t, here).Run("linktype", "speed=10G").Exits(0).Want(steptest.Near(here).ForcedMbps == 10000, "10G")
	steptest.On(t, here).Run("linktype", "speed=10G").Exits(0).ChangesNothing()

	// The far end offers 10G too, so the setting is not why the link has gone.
	steptest.Unplug(here)
	steptest.On(t, here, peer).Doctor("port=" + steptest.FirstPort).Blames("no-link")
	steptest.On(t, here).Undo("linktype").Succeeds("in the undo")
	steptest.SameConfiguration(t, before, here)
}

func TestSpeedsThatCannotMeetAreNamed(t *testing.T) {
	here, peer := steptest.EquippedPair("eth", "eth")
	steptest.Near(here).ForcedMbps, steptest.Near(peer).ForcedMbps = 10000, 40000
	steptest.On(t, here, peer).Doctor("port="+steptest.FirstPort).Blames("speed-mismatch").Says("forced to 10 Gb/s", "forced to 40 Gb/s")
}

func TestTheSameForcedSpeedAtBothEndsIsNoMismatch(t *testing.T) {
	here, peer := modernPair()
	steptest.Near(here).ForcedMbps, steptest.Near(peer).ForcedMbps, steptest.Near(peer).FEC = 100000, 100000, "off"
	steptest.On(t, here, peer).Doctor().Blames("no-link")
}

func TestAnEmptyCageIsNoSpeedMismatch(t *testing.T) {
	here, peer := modernPair()
	steptest.Near(here).ForcedMbps = 100000
	steptest.On(t, here, peer).Doctor().Blames("speed-mismatch")
	steptest.Unplug(here)
	steptest.On(t, here, peer).Doctor().Blames("no-link").Says("no cable", "Plug a cable").NeverSays("--fec")
}

func TestASpeedThatTheCardLacksIsRefused(t *testing.T) {
	rig := steptest.On(t, steptest.Ethernet())
	rig.Run("linktype", "speed=100G").Refuses("bad-input").Says("cannot do 100 Gb/s").ChangesNothing()
	rig.Run("linktype", "speed=10G").Exits(0).Says("Ethernet at 10 Gb/s")
}
