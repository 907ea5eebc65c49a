package tui

import (
	"fmt"
	"net/netip"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/fixtures/switched"
	"ibwizard/steps/steptest"
	"ibwizard/tui/look"
)

func demo(name string) *fixtures.Host {
	return fixtures.Demos[slices.IndexFunc(fixtures.Demos, func(d fixtures.Demo) bool { return d.Name == name })].New()
}

func (s *screen) addPeer(name string) {
	s.t.Helper()
	s.choose("Another host")
	s.on("[USER@]HOST", name, "enter")
}

func (s *screen) neverShows(texts ...string) {
	s.t.Helper()
	s.idle()
	for _, text := range texts {
		if frame := s.await(); strings.Contains(frame, text) {
			s.t.Errorf("%q is on show:\n%s", text, frame)
		}
	}
}

func TestEnterAloneTakesThePairToAMeasuredLink(t *testing.T) {
	for _, size := range []tea.WindowSizeMsg{{Width: 80, Height: 24}, {Width: 60, Height: 20}, {Width: 160, Height: 48}} {
		t.Run(fmt.Sprint(size.Width), func(t *testing.T) {
			t.Parallel()
			here := demo("pair")
			s := open(t, here, Options{Look: look.Look{Unicode: size.Width > 60}}, false)
			s.program.Send(size)
			s.await("What is at the other end", "port 2  not used")
			s.neverShows("✗", "libmlx4", "x no link")
			s.press("enter")
			s.on("> peer", "enter")
			for _, page := range []string{"Which mode", "Do it all"} {
				s.await(page)
				s.idle("enter")
			}
			s.await("Addresses", "50.1 Gb/s", "an estimate", "Watch the traffic")
			near := steptest.Near(here)
			if got := fmt.Sprint(near.Addresses, near.MTU, near.Far.Addresses, near.Far.MTU); got != "[10.77.1.1/24] 65520 [10.77.1.2/24] 65520" {
				t.Errorf("the ends have %s", got)
			}
		})
	}
}

func TestDoItAllFitsTheMTUToWhatIsKnown(t *testing.T) {
	t.Run("both ends of an Ethernet cable", func(t *testing.T) {
		here, _ := fixtures.Pair("ib", "ib")
		s := open(t, here, Options{}, false)
		s.addPeer("peer")
		s.choose("Ethernet")
		s.choose("Do it all")
		s.await("Ethernet at 40 Gb/s, MTU 9000", "Measured")
	})
	t.Run("a switch", func(t *testing.T) {
		here, _ := fixtures.Pair("ib", "ib")
		steptest.Near(here).ThroughSwitch()
		s := open(t, here, Options{}, false)
		s.choose("A switch")
		s.choose("Keep it")
		s.choose("Do it all")
		s.await("10.78.0.1/16", "MTU 2044", "Add another host")
	})
	t.Run("a switch, and then the other host", func(t *testing.T) {
		here, peer := fixtures.Pair("ib", "ib")
		steptest.Near(here).ThroughSwitch()
		s := open(t, here, Options{}, false)
		s.addPeer("peer")
		s.choose("Keep it")
		s.choose("Do it all")
		s.await("10.78.0.1/16 on demo, 10.78.1.1/16 on peer", "MTU 2044", "Measured")
		if len(steptest.Started(peer, "opensm")) > 0 {
			t.Errorf("the peer got a second opensm: %q", peer.Ran)
		}
	})
	t.Run("a managed switch", func(t *testing.T) {
		here, _ := fixtures.Pair("ib", "ib")
		core := steptest.Near(here).ThroughSwitch().Nodes[0]
		core.Name, core.Managed, core.Ports[0].Manager = "core", true, &switched.Manager{}
		s := open(t, here, Options{}, false)
		s.choose("A switch")
		s.choose("Keep it")
		s.choose("Do it all")
		s.await("10.78.0.1/16", "core", "Add another host")
		if started := steptest.Started(here, "start opensm"); len(started) > 0 {
			t.Errorf("a rival was started: %q", started)
		}
	})
}

func TestDoItAllLeavesAPortWithAnAddressAlone(t *testing.T) {
	here, peer := steptest.EquippedPair("ib", "ib")
	for i, h := range []*fixtures.Host{here, peer} {
		h.Write("/etc/network/interfaces.d/own",
			fmt.Sprintf("auto %s\niface %[1]s inet static\n\taddress 10.5.0.%d/24\n", steptest.Near(h).Netdev(), i+1))
		h.Reboot()
	}
	s := open(t, here, Options{}, false)
	s.addPeer("peer")
	s.choose("Keep it")
	s.choose("Do it all")
	s.await("10.5.0.1/24 on demo, 10.5.0.2/24 on peer", "MTU 2044", "Measured")
}

func TestDoItAllStopsAtAConsentAndAtAFailure(t *testing.T) {
	t.Run("consent", func(t *testing.T) {
		host := steptest.LoggedIn(t)
		host.Purge("perftest")
		s := open(t, host, Options{}, false)
		s.choose("Another port")
		s.choose("Ethernet")
		s.choose("Do it all")
		s.on("Go on all the same?", "enter")
		s.await("SSH connection", "step 5 of")
		if s.idle(); !slices.Equal(steptest.Near(host).Addresses, []netip.Prefix{netip.MustParsePrefix("10.9.0.1/24")}) {
			t.Errorf("ran %q", host.Ran)
		}
	})
	t.Run("failure", func(t *testing.T) {
		host := fixtures.Fresh()
		host.Reply("^apt-get.* install.*mstflint", 100, "E: broken\n")
		s := open(t, host, Options{}, false)
		s.choose("Another port")
		s.choose("InfiniBand")
		s.choose("Do it all")
		s.await("E: broken", "enter try again", "step 3 of")
		if s.idle(); steptest.Near(host).Mode != "eth" {
			t.Errorf("it went on: %q", host.Ran)
		}
	})
}

func TestADeadLinkOffersThePeerAndTheWalkGoesBackForIt(t *testing.T) {
	here, _ := fixtures.Pair("eth", "eth")
	s := open(t, here, Options{}, false)
	s.choose("I do not know")
	s.choose("InfiniBand")
	s.choose("Do it all")
	s.await("step 5 of", "enter add the other host")
	s.idle("enter")
	s.on("[USER@]HOST", "peer", "enter")
	s.await("step 2 of", "demo + peer", "To do:")
}

func TestAHostThatCannotBeReachedLeadsBackToTheQuestion(t *testing.T) {
	here, _ := fixtures.Pair("eth", "eth")
	s := open(t, here, Options{}, false)
	s.addPeer("typo")
	s.await("No host typo", "What is at the other end")
}

func TestTheDoctorIsOneKeyAwayAndMarksTheFaultWhereItIs(t *testing.T) {
	s := open(t, fixtures.Stuck(), Options{}, false)
	s.idle("d")
	s.await("port 1 x InfiniBand", "needs a subnet manager", "enter fix")
	s.idle("enter")
	s.on(approving, "enter")
	s.await("No fault was found")
	s.idle("esc")
	s.await("InfiniBand 56 Gb/s", "Give the ends addresses")
}

func TestThePaneHasOnlyTheOutputOfTheStepOnShow(t *testing.T) {
	s := open(t, fixtures.Fresh().Equip(), Options{}, false)
	s.program.Send(tea.WindowSizeMsg{Width: 120, Height: 60})
	s.idle("5", "enter")
	s.on("InfiniBand: the", "enter")
	s.on(approving, "enter")
	s.await("step 6 of")
	s.neverShows("Applying", "reboot machine")
	s.press("5")
	s.await("Applying", "None is needed")
	s.neverShows("reboot machine")
}

func TestHelpExplainsTheWordsOfItsPageEvenInAQuestion(t *testing.T) {
	s := open(t, fixtures.Healthy(), Options{}, false)
	s.program.Send(tea.WindowSizeMsg{Width: 100, Height: 90})
	s.idle("4", "?")
	here, others, _ := strings.Cut(s.await("Other words"), "Keys")
	if !strings.Contains(here, "PSID") || strings.Contains(here, "P_Key") || !strings.Contains(others, "P_Key") {
		t.Errorf("the page's words are:\n%s", here)
	}
	s.press("esc", "5", "enter")
	s.on("Keep it as it is", "?")
	s.on("Words on this page", "esc")
	s.await("Keep it as it is")
}

func TestWatchShowsTrafficAndStopsReadingWhenItIsClosed(t *testing.T) {
	host := fixtures.Healthy()
	host.RDMA = []exec.RDMAResource{{Device: "ibp17s0", Port: 1, PID: 7, Name: "mpi_job"}}
	s := open(t, host, Options{}, false)
	s.idle("w")
	s.await("0.00 Gb/s", "used by: mpi_job (7)", "No link: 11:00.0/2")
	steptest.Near(host).Send(56)
	s.await("##")
	steptest.Near(host).PullCable()
	s.await("changes: ", "Down (Polling)")
	s.press("esc")
	if s.idle(); s.monitor != nil {
		t.Error("the monitor goes on")
	}
}
