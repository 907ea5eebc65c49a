package probe

import (
	"testing"
)

func ourNode() *testNode { return &testNode{guid: ParseGUID(firstGUID), speeds: 0x1} }

func portOn(t *testing.T, us *testNode, attributes []string, routed ...*testNode) *Port {
	m := newMachine(t)
	_, device := m.connectX3()
	m.set(device+"/ports/1", attributes...)
	m.umad = us.umad(t, routed...)
	return m.host().Ports()[0]
}

// chain cables switches in a row behind our port, and returns the last.
func chain(us *testNode, length int) *testNode {
	last, port := us, 1
	for i := range length {
		next := &testNode{guid: GUID(0x100 + i), isSwitch: true}
		cable(last, port, next, 1)
		last, port = next, 2
	}
	return last
}

func TestFarEndIsNamedWithTheRateBothCanDo(t *testing.T) {
	for speeds, want := range map[byte]Rate{0x0: {40, 4, "QDR"}, 0x1: {56, 4, "FDR"}, 0x3: {56, 4, "FDR"}} {
		us := ourNode()
		cable(us, 1, &testNode{guid: 7, description: "pve2 \x1b[2Jmlx4_0", speeds: speeds}, 2)
		far := portOn(t, us, []string{"state=2: INIT"}).FarEnd()
		equal(t, "far end", far, FarEnd{Node: Node{Ports: 2, GUID: 7, PortGUID: 7, Port: 2, Description: "pve2 mlx4_0"}, Best: want})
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
		build func(us *testNode)
		want  outcome
	}{
		"a host without one":    {func(us *testNode) { cable(us, 1, &testNode{guid: 7}, 1) }, outcome{}},
		"a host with one":       {func(us *testNode) { cable(us, 1, &testNode{guid: 7, manager: masterManager}, 1) }, master},
		"a claim but no answer": {func(us *testNode) { cable(us, 1, &testNode{guid: 7, manager: silentManager}, 1) }, outcome{silent: []GUID{7}}},
		"a mute far end":        {func(us *testNode) { cable(us, 1, &testNode{guid: 7, mute: true}, 1) }, outcome{unsure: true}},
		"a managed switch":      {func(us *testNode) { cable(us, 1, &testNode{guid: 7, isSwitch: true, manager: masterManager}, 3) }, master},
		"a host three switches away": {func(us *testNode) {
			cable(chain(us, 3), testSwitchPorts, &testNode{guid: 7, manager: masterManager}, 2)
		}, master},
		"a standby is live too": {func(us *testNode) {
			cable(chain(us, 1), 4, &testNode{guid: 7, manager: standbyManager}, 1)
		}, outcome{manager: &Manager{GUID: 7, Priority: 5}}},
		"switches in a ring":    {func(us *testNode) { last := chain(us, 3); cable(last, 5, us.cables[1].to, 5) }, outcome{}},
		"a mute host behind it": {func(us *testNode) { cable(chain(us, 1), 4, &testNode{guid: 7, mute: true}, 1) }, outcome{unsure: true}},
		"a mute host and a manager": {func(us *testNode) {
			last := chain(us, 1)
			cable(last, 2, &testNode{guid: 8, mute: true}, 1)
			cable(last, 3, &testNode{guid: 7, manager: masterManager}, 1)
		}, master},
		"too many switches": {func(us *testNode) { chain(us, maxSwitches+1) }, outcome{unsure: true}},
	} {
		us := ourNode()
		test.build(us)
		fabric := portOn(t, us, []string{"state=2: INIT"}).Fabric()
		equal(t, name, outcome{fabric.Manager, fabric.Silent, fabric.Err != nil}, test.want)
	}
}

func TestManagerOfALargeFabricIsFoundByItsLID(t *testing.T) {
	us := ourNode()
	chain(us, maxSwitches+1)
	fabric := portOn(t, us, []string{"sm_lid=0x9"}, &testNode{guid: 7, lid: 9, manager: masterManager}).Fabric()
	equal(t, "manager", fabric.Manager, &Manager{GUID: 7, Priority: 5, Master: true})
	must(t, fabric.Err)
}

func TestActivePortWithAStaleLIDHasNoManager(t *testing.T) {
	us := ourNode()
	chain(us, 1)
	equal(t, "fabric", portOn(t, us, []string{"sm_lid=0x9"}).Fabric(), Fabric{Members: []GUID{us.guid, 0x100}})
}

func TestMasterAtTheFarEndOutranksOurStandby(t *testing.T) {
	us := ourNode()
	us.manager = standbyManager
	cable(us, 1, &testNode{guid: 7, manager: masterManager}, 1)
	equal(t, "manager", portOn(t, us, []string{"cap_mask=0x0251486a"}).Fabric().Manager, &Manager{GUID: 7, Priority: 5, Master: true})
}

func TestManagerIsFoundBetweenCardsWithoutGUIDs(t *testing.T) {
	us := &testNode{guid: ^GUID(0)}
	cable(us, 1, &testNode{guid: ^GUID(0), manager: masterManager}, 1)
	if portOn(t, us, []string{"gids/0=fe80:0000:0000:0000:ffff:ffff:ffff:ffff"}).Fabric().Manager == nil {
		t.Error("the far end was taken for our own port")
	}
}

func TestPortWithoutALinkIsNotAsked(t *testing.T) {
	port := portOn(t, ourNode(), []string{"state=1: DOWN", "phys_state=2: Polling"})
	if fabric := port.Fabric(); fabric.Manager != nil || fabric.Err == nil {
		t.Errorf("got %+v, want an unknown fabric", fabric)
	}
}
