package fabric

import (
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
	"ibwizard/probe/probetest"
)

func searchFrom(t *testing.T, us *probetest.Node) Fabric {
	umad := us.Umad(t)
	port := Port{Number: 1, GUID: GUID(us.GUID), Send: func(e exec.Exchange) (exec.Blob, error) { return umad(e.Message), nil }}
	return port.Search(port.Neighbour())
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
		"a host without one": {func(us *probetest.Node) {
			probetest.Cable(us, 1, &probetest.Node{GUID: 7}, 1)
		}, outcome{}},
		"a host with one": {func(us *probetest.Node) {
			probetest.Cable(us, 1, &probetest.Node{GUID: 7, Manager: probetest.MasterManager}, 1)
		}, master},
		"a claim but no answer": {func(us *probetest.Node) {
			probetest.Cable(us, 1, &probetest.Node{GUID: 7, Manager: probetest.SilentManager}, 1)
		}, outcome{silent: []GUID{7}}},
		"a mute far end": {func(us *probetest.Node) {
			probetest.Cable(us, 1, &probetest.Node{GUID: 7, Mute: true}, 1)
		}, outcome{unsure: true}},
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
		"a host sixty switches away": {func(us *probetest.Node) {
			probetest.Cable(probetest.Chain(us, 60), 3, &probetest.Node{GUID: 7, Manager: probetest.MasterManager}, 1)
		}, master},
		"deeper than a route can go": {func(us *probetest.Node) {
			probetest.Chain(us, maxHops+1)
		}, outcome{unsure: true}},
	} {
		us := probetest.OurNode()
		test.build(us)
		fabric := searchFrom(t, us)
		check.Equal(t, name, outcome{fabric.Manager, fabric.Silent, fabric.Err != nil}, test.want)
	}
}

func TestManagerIsFoundBetweenCardsWithoutGUIDs(t *testing.T) {
	us := &probetest.Node{GUID: ^uint64(0)}
	probetest.Cable(us, 1, &probetest.Node{GUID: ^uint64(0), Manager: probetest.MasterManager}, 1)
	if searchFrom(t, us).Manager == nil {
		t.Error("the far end was taken for our own port")
	}
}
