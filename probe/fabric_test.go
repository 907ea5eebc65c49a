package probe

import (
	"testing"

	"ibwizard/exec/exectest/check"
	"ibwizard/probe/probetest"
)

func portOn(t *testing.T, us *probetest.Node, attributes []string, routed ...*probetest.Node) *Port {
	m := probetest.NewMachine(t)
	_, device := m.ConnectX3()
	m.Set(device+"/ports/1", attributes...)
	m.Umad = us.Umad(t, routed...)
	return NewHost(m.View()).Ports()[0]
}

func TestFarEndIsNamedWithTheRateBothCanDo(t *testing.T) {
	for speeds, want := range map[byte]Rate{0x0: RateOf("QDR", 4), 0x1: RateOf("FDR", 4), 0x3: RateOf("FDR", 4)} {
		us := probetest.OurNode()
		probetest.Cable(us, 1, &probetest.Node{GUID: 7, Description: "pve2 \x1b[2Jmlx4_0", Speeds: speeds}, 2)
		far := portOn(t, us, []string{"state=2: INIT"}).FarEnd()
		check.Equal(t, "far end", far, FarEnd{Node: Node{Ports: 2, GUID: 7, PortGUID: 7, Port: 2, Description: "pve2 mlx4_0"}, Best: want})
	}
}

func TestManagerOfALargeFabricIsFoundByItsLID(t *testing.T) {
	us := probetest.OurNode()
	const tooManyToWalk = 100
	probetest.Chain(us, tooManyToWalk)
	fabric := portOn(t, us, []string{"sm_lid=0x9"}, &probetest.Node{GUID: 7, LID: 9, Manager: probetest.MasterManager}).Fabric()
	check.Equal(t, "manager", fabric.Manager, &Manager{GUID: 7, Priority: 5, Master: true})
	check.Must(t, fabric.Err)
}

func TestActivePortWithAStaleLIDHasNoManager(t *testing.T) {
	us := probetest.OurNode()
	probetest.Chain(us, 1)
	if fabric := portOn(t, us, []string{"sm_lid=0x9"}).Fabric(); fabric.Manager != nil || fabric.Err != nil {
		t.Errorf("want no manager, for sure; got %+v", fabric)
	}
}

func TestMasterAtTheFarEndOutranksOurStandby(t *testing.T) {
	us := probetest.OurNode()
	us.Manager = probetest.StandbyManager
	probetest.Cable(us, 1, &probetest.Node{GUID: 7, Manager: probetest.MasterManager}, 1)
	check.Equal(t, "manager", portOn(t, us, []string{"cap_mask=0x0251486a"}).Fabric().Manager, &Manager{GUID: 7, Priority: 5, Master: true})
}

func TestPortWithoutALinkIsNotAsked(t *testing.T) {
	port := portOn(t, probetest.OurNode(), []string{"state=1: DOWN", "phys_state=2: Polling"})
	if fabric := port.Fabric(); fabric.Manager != nil || fabric.Err == nil {
		t.Errorf("got %+v, want an unknown fabric", fabric)
	}
}
