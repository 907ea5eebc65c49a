package topology_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/probe"
	"ibwizard/probe/topology"
	"ibwizard/steps/steptest"
)

// site is some simulated hosts. A port's name is its host's letter, its card's number and its own, as in "a1/2".
type site struct {
	hosts []*fixtures.Host
	ports map[string]*fixtures.Port
}

// newSite gives the hosts a, b, c… so many cards each, all in one mode.
func newSite(mode string, cards ...int) site {
	s := site{ports: map[string]*fixtures.Port{}}
	for i, count := range cards {
		host, letter := fixtures.NewHost(), string(rune('a'+i))
		if i > 0 {
			host.Label = letter
		}
		for n := range count {
			card, name := host.AddCard(0x11+n, mode), letter+string(rune('1'+n))
			card.GUID = 0x0002c90300000000 + uint64(i+1)<<16 + uint64(n)<<8
			s.ports[name+"/1"], s.ports[name+"/2"] = card.Ports[0], card.Ports[1]
		}
		s.hosts = append(s.hosts, host.Equip())
	}
	return s
}

// cabled takes cables as "a1/1 b1/1", and then a rate if that is not FDR.
func (s site) cabled(cables ...string) site {
	for _, cable := range cables {
		words := strings.Fields(cable + " FDR")
		near, far := s.ports[words[0]], s.ports[words[1]]
		fixtures.Connect(near, far, words[2])
		near.Up, far.Up = true, true
	}
	return s
}

// withoutRoot keeps the links from being asked.
func (s site) withoutRoot() site {
	for _, host := range s.hosts {
		host.UID = 1000
	}
	return s
}

// offMap leaves the last host out.
func (s site) offMap() site {
	s.hosts = s.hosts[:len(s.hosts)-1]
	return s
}

type graph struct {
	*topology.Graph
	t     *testing.T
	ports map[string]*probe.Port
	names map[*probe.Port]string
}

func (s site) graph(t *testing.T, named ...string) graph {
	g := graph{t: t, ports: map[string]*probe.Port{}, names: map[*probe.Port]string{}}
	var hosts []*probe.Host
	for i, simulated := range s.hosts {
		host := probe.NewHost(exec.NewView(t.Context(), simulated))
		hosts = append(hosts, host)
		for n, port := range host.Ports() {
			name := string([]rune{rune('a' + i), rune('1' + n/2), '/', rune('1' + n%2)})
			g.ports[name], g.names[port] = port, name
		}
	}
	g.Graph = topology.New(hosts, func(port *probe.Port) bool { return slices.Contains(named, g.names[port]) })
	return g
}

func (g graph) wantCable(near, far string, why topology.Reason) {
	g.t.Helper()
	cable, found := g.CableAt(g.ports[near])
	if !found || g.names[cable.Far.Port] != far || cable.Why != why || cable.Known() != (why == topology.Answered) {
		g.t.Errorf("%s leads to %q, since %s; want %q, since %s", near, g.names[cable.Far.Port], cable.Why, far, why)
	}
}

func (g graph) wantNoCable(ports ...string) {
	g.t.Helper()
	for _, port := range ports {
		if cable, found := g.CableAt(g.ports[port]); found {
			g.t.Errorf("%s leads to %s, since %s; want no telling", port, g.names[cable.Far.Port], cable.Why)
		}
	}
}

func (g graph) wantFarEnd(port, want string) {
	g.t.Helper()
	if got := g.FarEnd(g.ports[port]); got != want {
		g.t.Errorf("the far end of %s is %q, want %q", port, got, want)
	}
}

func TestAnAnswerBeatsEveryHint(t *testing.T) {
	g := newSite("ib", 1, 1).cabled("a1/1 b1/2", "a1/2 b1/1").graph(t, "a1/1", "b1/1")
	g.wantCable("a1/1", "b1/2", topology.Answered)
	g.wantCable("b1/1", "a1/2", topology.Answered)
	g.wantFarEnd("a1/1", "b:11:00.0/2")
}

func TestOneEndAnswersForBoth(t *testing.T) {
	s := newSite("ib", 1, 1).cabled("a1/1 b1/2", "a1/2 b1/1")
	s.hosts[1].Modules["ib_umad"] = false
	s.graph(t).wantCable("b1/2", "a1/1", topology.Answered)
}

func TestRingOfThreeHosts(t *testing.T) {
	ring := map[string]string{"a1/1": "b1/2", "b1/1": "c1/2", "c1/1": "a1/2"}
	s := newSite("ib", 1, 1, 1)
	for near, far := range ring {
		s.cabled(near + " " + far)
	}
	g := s.graph(t)
	for near, far := range ring {
		g.wantCable(near, far, topology.Answered)
		g.wantCable(far, near, topology.Answered)
	}
	if links := g.Links(g.Ports()); len(links) != len(ring) {
		t.Errorf("%d links, want each cable once", len(links))
	}
	if g.Reaches(g.ports["a1/1"], g.ports["c1/2"]) || !g.Reaches(g.ports["a1/1"], g.ports["b1/2"]) {
		t.Error("want a port to reach the end of its own cable alone")
	}
	s.withoutRoot().graph(t).wantNoCable(slices.Collect(maps.Keys(ring))...)
}

func TestEthernetRingIsToldByItsSubnets(t *testing.T) {
	s := newSite("eth", 1, 1, 1).cabled("a1/1 b1/2", "b1/1 c1/2", "c1/1 a1/2")
	s.hosts[0].IP("address add 10.1.0.1/24 dev enp17s0", "address add 10.3.0.2/24 dev enp17s0d1")
	s.hosts[1].IP("address add 10.2.0.1/24 dev enp17s0", "address add 10.1.0.2/24 dev enp17s0d1")
	s.hosts[2].IP("address add 10.3.0.1/24 dev enp17s0", "address add 10.2.0.2/24 dev enp17s0d1")
	g := s.graph(t)
	g.wantCable("a1/1", "b1/2", topology.SharedSubnet)
	g.wantCable("b1/1", "c1/2", topology.SharedSubnet)
	g.wantCable("a1/2", "c1/1", topology.SharedSubnet)
}

func TestEachGuessSaysWhy(t *testing.T) {
	g := newSite("eth", 2).cabled("a1/1 a2/2").graph(t)
	g.wantCable("a1/1", "a2/2", topology.OnlyCandidate)
	g.wantFarEnd("a1/1", "")

	g = newSite("eth", 1, 1).cabled("a1/1 b1/2").graph(t)
	g.wantCable("a1/1", "b1/2", topology.OtherHost)
	g.wantFarEnd("a1/1", "probably b:11:00.0/2")

	newSite("eth", 1, 1).cabled("a1/1 b1/1", "a1/2 b1/2").graph(t).wantCable("a1/2", "b1/2", topology.SameCage)
}

func TestNamedPortsAreTakenForTheEndsOfOneCable(t *testing.T) {
	g := newSite("eth", 1, 1).cabled("a1/1 b1/2", "a1/2 b1/1").graph(t, "a1/1", "b1/2")
	g.wantCable("a1/1", "b1/2", topology.Named)
	g.wantCable("b1/2", "a1/1", topology.Named)
	g.wantCable("a1/2", "b1/1", topology.OtherHost)
}

func TestTwoPortsOnASwitchAreNoPair(t *testing.T) {
	s := newSite("ib", 1, 1).cabled("a1/1 b1/2", "a1/2 b1/1")
	s.hosts[0].Cards[0].Ports[0].ThroughSwitch()
	s.hosts[0].Cards[0].Ports[1].ThroughSwitch()
	g := s.offMap().graph(t)
	g.wantCable("a1/1", "", topology.Answered)
	g.wantFarEnd("a1/1", `port 1 of the switch "SwitchX -  Mellanox Technologies"`)
	if links := g.Links(g.Ports()); len(links) > 0 {
		t.Errorf("want no link between ports on the map, got %v", links)
	}
}

func TestAHostOffTheMapIsNamed(t *testing.T) {
	newSite("ib", 1, 1).cabled("a1/1 b1/1").offMap().graph(t).wantFarEnd("a1/1", `port 1 of "demob ibp17s0", on another host`)
}

func TestMembersOfOneBondAreNoPair(t *testing.T) {
	s := newSite("eth", 1, 1).cabled("a1/1 b1/1", "a1/2 b1/2").offMap()
	s.graph(t).wantCable("a1/1", "a1/2", topology.OnlyCandidate)
	s.hosts[0].IP("link add bond0 type bond")
	for _, name := range []string{"enp17s0", "enp17s0d1"} {
		s.hosts[0].IP("link set dev "+name+" down", "link set dev "+name+" master bond0", "link set dev "+name+" up")
	}
	s.graph(t).wantNoCable("a1/1", "a1/2")
}

func TestPortsAtDifferentRatesAreNoPair(t *testing.T) {
	s := newSite("ib", 1, 1).cabled("a1/1 b1/1", "a1/2 b1/2").withoutRoot().offMap()
	s.graph(t).wantCable("a1/1", "a1/2", topology.OnlyCandidate)
	s.cabled("a1/2 b1/2 QDR").graph(t).wantNoCable("a1/1", "a1/2")
}

func TestWhatIsLeftOverBesideAPeerIsNoPair(t *testing.T) {
	g := newSite("eth", 2, 1, 1).cabled("a1/1 b1/1", "a2/1 c1/1", "a2/2 c1/2").offMap().graph(t, "a1/1", "b1/1")
	g.wantCable("a1/1", "b1/1", topology.Named)
	g.wantNoCable("a2/1", "a2/2")
}

func TestADarkPortFacesTheLikeNumberedPortOfAnotherCard(t *testing.T) {
	g := newSite("ib", 1, 1).cabled("a1/1 b1/1").graph(t)
	g.wantCable("a1/2", "b1/2", topology.SameCage)
	if dark, linked := g.ports["a1/2"], g.ports["a1/1"]; g.Across(dark) != nil || g.Facing(dark) != g.ports["b1/2"] ||
		g.Facing(linked) != nil {
		t.Error("want only a linked port to have one across, and only a dark one to face one")
	}
	g.wantFarEnd("a1/2", "")

	newSite("ib", 1).graph(t).wantNoCable("a1/1", "a1/2")
	newSite("ib", 1, 1, 1).graph(t).wantNoCable("a1/1", "b1/1", "c1/1")
	newSite("ib", 2, 1).graph(t).wantCable("a1/1", "b1/1", topology.OtherHost)
}

func TestEachCableIsAFabricWithItsOwnManager(t *testing.T) {
	s := newSite("ib", 1, 1, 1).cabled("a1/1 b1/1", "a1/2 c1/1")
	s.hosts[1].Apply(t.Context(), exec.Run("systemctl", "start", "opensm.service"), exec.Discard)
	g := s.graph(t)
	var got []string
	for _, fabric := range g.Fabrics([]*probe.Port{g.ports["a1/1"], g.ports["a1/2"], g.ports["b1/1"]}) {
		for _, port := range fabric.Ports {
			got = append(got, g.names[port])
		}
		got = append(got, "("+g.names[g.ManagerOf(fabric.Ports[0])]+")")
	}
	if want := "a1/1 b1/1 (b1/1) a1/2 c1/1 ()"; strings.Join(got, " ") != want {
		t.Errorf("the fabrics and their managers are %v, want %s", got, want)
	}
}

func TestAnActivePortIsNoPairWithOneInInitializing(t *testing.T) {
	s := newSite("ib", 1, 1).cabled("a1/1 b1/1", "a1/2 b1/2").withoutRoot()
	s.hosts[1].UID = 0
	steptest.On(t, s.hosts[1].Equip()).Run("opensm", "port="+steptest.FirstPort).Exits(0)
	s.offMap().graph(t).wantNoCable("a1/1", "a1/2")
}
