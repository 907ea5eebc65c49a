package bandwidth_test

import (
	"fmt"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/fixtures/switched"
	"ibwizard/steps/steptest"
)

// acrossLeaves has the path here, leaf1, spine1, leaf2, peer.
func acrossLeaves() (here, peer *fixtures.Host, fabric *switched.Fabric) {
	here, peer = steptest.EquippedPair("ib", "ib")
	fabric = switched.FatTree(2, 3, 2)
	fabric.Node("spine1").Ports[0].Manager = &switched.Manager{}
	steptest.Near(here).PlugInto(fabric, fabric.Node("leaf1").Free())
	steptest.Near(peer).PlugInto(fabric, fabric.Node("leaf2").Free())
	return here, peer, fabric
}

func TestASlowCableBetweenSwitchesIsNamed(t *testing.T) {
	here, peer, fabric := acrossLeaves()
	fabric.Node("leaf2").Ports[35].Run("FDR", 1)
	here.Write("/etc/rdma/ib-node-name-map", fmt.Sprintf("%#x \"rack 2\"\n", fabric.Node("leaf2").GUID))
	const named = `from port 2 of "spine1" (0x0002c90300c00000) to port 35 of "rack 2"`
	o := steptest.On(t, here, peer).Run("bandwidth").Blames("bandwidth-low").Says(named, "Reseat that cable")
	o.Want(o.Measurements()[0].LimitedBy == "link", "the link as the limit")
	steptest.On(t, here, peer).Status().Says(named)
	steptest.On(t, here, peer).Run("bandwidth", "test=read_bw").Says(`from port 35 of "rack 2" to port 2 of "spine1"`)
	steptest.On(t, here).Run("bandwidth", "connect=192.0.2.9").Blames("bandwidth-low").Says(named)
}

func TestASlowCableOffThePathIsNotNamed(t *testing.T) {
	here, peer, fabric := acrossLeaves()
	fabric.Node("leaf3").Ports[35].Run("SDR", 1)
	steptest.On(t, here, peer).Run("bandwidth").Blames().Says("limited by the PCIe").NeverSays("slowest cable")
}

func TestThePeersOwnSlowCableIsNamed(t *testing.T) {
	here, peer, fabric := acrossLeaves()
	steptest.Near(peer).Cable = "QDR"
	fabric.Node("leaf2").Ports[3].Run("QDR", 4)
	steptest.On(t, here, peer).Run("bandwidth").Says("40 Gb/s QDR", `from port 3 of "leaf2"`, `to port 1 of "demopeer ibp98s0"`)
}

func TestALowResultOverEvenCablesClearsThem(t *testing.T) {
	here, peer, fabric := acrossLeaves()
	fabric.Node("leaf1").Ports[35].BusyGbps = 30
	steptest.On(t, here, peer).Run("bandwidth").Says("no cable on the path is slower")
}
