package ip_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestNoCarrierUnderAnotherHostsManager(t *testing.T) {
	here, far := steptest.EquippedPair("ib", "ib")
	far.Label = ""
	steptest.On(t, far).Run("opensm").Exits(0)
	far.Write("/etc/opensm/partitions.conf", "Storage=0x2,ipoib : ALL=full ;\n")
	far.RestartSM()
	steptest.On(t, here).Doctor().Blames()

	steptest.Near(here).Up = true
	steptest.On(t, here).Fix().Blames("no-carrier").Says("Look at partition 0x7fff", "limited member").ChangesNothing()
	far.Label = "far"
	steptest.On(t, here, far).Doctor().Blames("sm-partition")
	steptest.On(t, here, far).Fix().Blames().Want(steptest.Near(here).Carrier(), "carrier")
}

func TestPortThatItsPartitionLeavesOut(t *testing.T) {
	const file = "/etc/opensm/partitions.conf"
	h := fixtures.Healthy()
	h.Write(file, "Default=0x7fff,ipoib : ALL=full ;\nStorage=0x2,ipoib : 0x0002c90300a10101=full ;\n")
	h.RestartSM()
	h.IP("link add link ibp17s0 name stor0 type ipoib pkey 0x8002")
	steptest.Near(h).Up, steptest.Near(h).Children[0].Up = true, true
	steptest.On(t, h).Doctor().Blames("pkey-not-member").Says(file + ":2")
	steptest.On(t, h).Fix().Blames().Keeps(h, file, "0x0002c90300a10101=full", "0x0002c90300a10001=full", "ALL")
}
