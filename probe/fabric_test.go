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
	for speeds, want := range map[byte]Rate{0x0: {40, 4, "QDR"}, 0x1: {56, 4, "FDR"}, 0x3: {56, 4, "FDR"}} {
		us := probetest.OurNode()
		probetest.Cable(us, 1, &probetest.Node{GUID: 7, Description: "pve2 \x1b[2Jmlx4_0", Speeds: speeds}, 2)
		far := portOn(t, us, []string{"state=2: INIT"}).FarEnd()
		check.Equal(t, "far end", far, FarEnd{Node: Node{Ports: 2, GUID: 7, PortGUID: 7, Port: 2, Description: "pve2 mlx4_0"}, Best: want})
	}
}

func TestFabricSearch(t *testing.T) {
	type outcome struct {
		manager *Manager
		silent  []GUID
		unsure  bool
	}
	master := outcome{manager: &Manager{GUID: 7, Priority: 5, Master: true}}
	for name, test := range map[string]struct {
		build func(us *probetest.Node)
		want  outcome
	}{
		"a host without one": {func(us *probetest.Node) { probetest.Cable(us, 1, &probetest.Node{GUID: 7}, 1) }, outcome{}},
		"a host with one": {func(us *probetest.Node) {
			probetest.Cable(us, 1, &probetest.Node{GUID: 7, Manager: probetest.MasterManager}, 1)
		}, master},
		"a claim but no answer": {func(us *probetest.Node) {
			probetest.Cable(us, 1, &probetest.Node{GUID: 7, Manager: probetest.SilentManager}, 1)
		}, outcome{silent: []GUID{7}}},
		"a mute far end": {func(us *probetest.Node) { probetest.Cable(us, 1, &probetest.Node{GUID: 7, Mute: true}, 1) }, outcome{unsure: true}},
		"a managed switch": {func(us *probetest.Node) {
			probetest.Cable(us, 1, &probetest.Node{GUID: 7, IsSwitch: true, Manager: probetest.MasterManager}, 3)
		}, master},
		"a host three switches away": {func(us *probetest.Node) {
			probetest.Cable(probetest.Chain(us, 3), probetest.SwitchPorts, &probetest.Node{GUID: 7, Manager: probetest.MasterManager}, 2)
		}, master},
		"a standby is live too": {func(us *probetest.Node) {
			probetest.Cable(probetest.Chain(us, 1), 4, &probetest.Node{GUID: 7, Manager: probetest.StandbyManager}, 1)
		}, outcome{manager: &Manager{GUID: 7, Priority: 5}}},
		"switches in a ring": {func(us *probetest.Node) {
			first := probetest.Chain(us, 1)
			second, third := &probetest.Node{GUID: 8, IsSwitch: true}, &probetest.Node{GUID: 9, IsSwitch: true}
			probetest.Cable(first, 2, second, 1)
			probetest.Cable(second, 2, third, 1)
			probetest.Cable(third, 5, first, 5)
		}, outcome{}},
		"a mute host behind it": {func(us *probetest.Node) {
			probetest.Cable(probetest.Chain(us, 1), 4, &probetest.Node{GUID: 7, Mute: true}, 1)
		}, outcome{unsure: true}},
		"a mute host and a manager": {func(us *probetest.Node) {
			last := probetest.Chain(us, 1)
			probetest.Cable(last, 2, &probetest.Node{GUID: 8, Mute: true}, 1)
			probetest.Cable(last, 3, &probetest.Node{GUID: 7, Manager: probetest.MasterManager}, 1)
		}, master},
		"too many switches": {func(us *probetest.Node) { probetest.Chain(us, maxSwitches+1) }, outcome{unsure: true}},
	} {
		us := probetest.OurNode()
		test.build(us)
		fabric := portOn(t, us, []string{"state=2: INIT"}).Fabric()
		check.Equal(t, name, outcome{fabric.Manager, fabric.Silent, fabric.Err != nil}, test.want)
	}
}

func TestManagerOfALargeFabricIsFoundByItsLID(t *testing.T) {
	us := probetest.OurNode()
	probetest.Chain(us, maxSwitches+1)
	fabric := portOn(t, us, []string{"sm_lid=0x9"}, &probetest.Node{GUID: 7, LID: 9, Manager: probetest.MasterManager}).Fabric()
	check.Equal(t, "manager", fabric.Manager, &Manager{GUID: 7, Priority: 5, Master: true})
	check.Must(t, fabric.Err)
}

func TestActivePortWithAStaleLIDHasNoManager(t *testing.T) {
	us := probetest.OurNode()
	probetest.Chain(us, 1)
	check.Equal(t, "fabric", portOn(t, us, []string{"sm_lid=0x9"}).Fabric(), Fabric{Members: []GUID{GUID(us.GUID), 0x100}})
}

func TestMasterAtTheFarEndOutranksOurStandby(t *testing.T) {
	us := probetest.OurNode()
	us.Manager = probetest.StandbyManager
	probetest.Cable(us, 1, &probetest.Node{GUID: 7, Manager: probetest.MasterManager}, 1)
	check.Equal(t, "manager", portOn(t, us, []string{"cap_mask=0x0251486a"}).Fabric().Manager, &Manager{GUID: 7, Priority: 5, Master: true})
}

func TestManagerIsFoundBetweenCardsWithoutGUIDs(t *testing.T) {
	us := &probetest.Node{GUID: ^uint64(0)}
	probetest.Cable(us, 1, &probetest.Node{GUID: ^uint64(0), Manager: probetest.MasterManager}, 1)
	if portOn(t, us, []string{"gids/0=fe80:0000:0000:0000:ffff:ffff:ffff:ffff"}).Fabric().Manager == nil {
		t.Error("the far end was taken for our own port")
	}
}

func TestPortWithoutALinkIsNotAsked(t *testing.T) {
	port := portOn(t, probetest.OurNode(), []string{"state=1: DOWN", "phys_state=2: Polling"})
	if fabric := port.Fabric(); fabric.Manager != nil || fabric.Err == nil {
		t.Errorf("got %+v, want an unknown fabric", fabric)
	}
}
