package linktype_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func withSRIOV() *fixtures.Host {
	h := steptest.Ethernet()
	for _, card := range h.Cards {
		card.EnableSRIOV()
	}
	return h
}

func TestWithSRIOVTheModeIsStoredAndWaitsForAReboot(t *testing.T) {
	h := withSRIOV()
	before := h.Configuration()
	steptest.On(t, h).Run("linktype", "link-type=ib").Exits(3).Blames("link-type-pending").Says("SR-IOV").NeverSays("mlx4_port1")
	steptest.On(t, h).Undo("linktype").Succeeds("in the undo")
	steptest.SameConfiguration(t, before, h)

	steptest.On(t, h).Apply("link-type=ib").Exits(3)
	h.Reboot()
	steptest.On(t, h).Apply("link-type=ib").Exits(0).Want(steptest.Near(h).Mode == "ib" && steptest.Near(h).Active(), "an Active port")
}

func TestWithSRIOVNoPortSensesTheFarEnd(t *testing.T) {
	steptest.On(t, withSRIOV()).Run("linktype", "link-type=auto").Blames("link-type-unsupported").Says("SR-IOV").ChangesNothing()
}

func TestWithSRIOVNoServiceCanSetTheMode(t *testing.T) {
	h := withSRIOV()
	h.Purge("mstflint")
	steptest.On(t, h).Run("linktype", "link-type=ib").Exits(1).Says("cannot be switched").ChangesNothing()
}

func TestWithSRIOVARebootIsNotPromisedAgainstTheDriversOption(t *testing.T) {
	const file = "/etc/modprobe.d/mlx4.conf"
	h := withSRIOV()
	h.Write(file, "options mlx4_core num_vfs=8 port_type_array=2,2\n")
	steptest.On(t, h).Run("linktype", "link-type=ib").Exits(1).Says(file + " overrides it")
	h.Write(file, "options mlx4_core num_vfs=8 port_type_array=1,1\n")
	steptest.On(t, h).Run("linktype", "link-type=ib").Exits(3).NeverSays("overrides")
}
