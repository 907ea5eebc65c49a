package bandwidth_test

import (
	"math"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/steptest"
)

// sparks are two hosts whose one port has two PCI paths, each too narrow for the link.
func sparks() (here, peer *fixtures.Host) {
	here, peer = steptest.EquippedPair("eth", "eth")
	steptest.Modern(here).Cards[0].Width, steptest.Modern(peer).Cards[0].Width = 2, 2
	fixtures.AddTwins(steptest.Near(here))
	return here, peer
}

func TestTwinsEachGetAnAddressAndAreMeasuredAtOnce(t *testing.T) {
	here, peer := sparks()
	rig := steptest.On(t, here, peer)
	rig.Apply("address=auto").Exits(0).Says("11:00.0/1 and 21:00.0/1 are one physical port").
		Keeps(here, "/etc/network/interfaces.d/ibwizard-enp17s0", "10.77.1.1").Keeps(peer, "/etc/network/interfaces.d/ibwizard-enp98s0", "10.77.1.2").
		Keeps(here, "/etc/network/interfaces.d/ibwizard-enp33s0", "10.77.2.1").Keeps(peer, "/etc/network/interfaces.d/ibwizard-enp114s0", "10.77.2.2")
	rig.Doctor().Exits(0).NeverSays("switch")

	o := rig.Run("bandwidth").Exits(0).Says("2 PCI paths", "-d rocep17s0", "-d rocep33s0", "-d rocep98s0", "-d rocep114s0")
	both := o.Measurements()
	o.Want(len(both) == 1 && both[0].LimitedBy == "pcie" && math.Abs(both[0].Gbps-both[0].ExpectedGbps) < 1, "one result at its limit, not %+v", both)

	bars := o.Steps[len(o.Steps)-1].Figures[0].(steps.Gauge).Bars
	o.Want(math.Abs(bars[1].Value-both[0].ExpectedGbps) < 0.1, "both slots in the gauge, not %v", bars)

	o = rig.Run("bandwidth", "port=11:00.0/1").Exits(0).NeverSays("PCI paths")
	one := o.Measurements()
	o.Want(len(one) == 1 && math.Abs(2*one[0].Gbps-both[0].Gbps) < 1, "half from one twin, not %+v", one)

	o = rig.Run("bandwidth", "test=write_lat").Exits(0)
	o.Want(len(o.Measurements()) == 2, "a latency for each twin")
}

func TestATwinIsNeverTheFarEnd(t *testing.T) {
	here, peer := sparks()
	peer.Deaf = true
	here.IP("address add 10.9.0.1/24 dev enp17s0", "address add 10.9.0.2/24 dev enp33s0")
	steptest.On(t, here).Run("bandwidth", "test=write_bw").Refuses("no-far-end")
	steptest.On(t, here).Doctor().NeverSays("an RDMA connection to").Says("ip-subnet-overlap")
}

func TestOneFailedTwinFailsTheMeasurement(t *testing.T) {
	here, peer := sparks()
	here.Reply("^ib_write_bw -d rocep33s0", 1, " Unable to find the Infiniband/RoCE device\n")
	o := steptest.On(t, here, peer).Run("bandwidth").Says("test-failed")
	o.Want(len(o.Measurements()) == 1 && !o.Measurements()[0].OK && o.Measurements()[0].From.Port == "0000:21:00.0/1", "the twin's failure")
}
