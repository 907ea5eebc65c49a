package linktype_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestABondThatHasLostEveryMemberIsAnError(t *testing.T) {
	h := steptest.Ethernet()
	h.Cards[0].Ports[1].Up = true
	h.Files[steptest.FirstCard+"/net/enp17s0d1/master"] = fixtures.File{Target: "/sys/devices/virtual/net/bond0"}
	h.Write("/sys/class/net/bond0/bonding/slaves", "enp17s0d1\n")
	h.Write(steptest.FirstCard+"/net/enp17s0d1/operstate", "down\n")
	steptest.On(t, h).Doctor().Blames("no-link").Says("no member of bond0 has a link")
}
