package tui

import (
	"slices"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/fixtures"
	"ibwizard/steps/checklist"
	"ibwizard/steps/engine/answers"
	"ibwizard/steps/steptest"
)

func TestMoreOptionsHasEveryFlag(t *testing.T) {
	s := open(t, fixtures.Healthy(), Options{}, false)
	s.program.Send(tea.WindowSizeMsg{Width: 100, Height: 70})
	s.idle("o")
	s.idle()
	var flags, asked []string
	for _, option := range answers.Options(checklist.Steps()) {
		flags = append(flags, option.Name)
	}
	for _, option := range s.options.Listed() {
		s.idle("enter")
		question := "--" + option.Name
		if option.Name == "peer" {
			question = "Host at the other end"
		}
		s.on(question, "esc")
		s.idle("down")
		asked = append(asked, option.Name)
	}
	if slices.Sort(flags); !slices.Equal(slices.Sorted(slices.Values(asked)), flags) {
		t.Errorf("the screen asks for %q, and the flags are %q", asked, flags)
	}
}

func TestAnOptionFromTheScreenActsAsItsFlagUntilItIsCleared(t *testing.T) {
	host := fixtures.Healthy()
	s := open(t, host, Options{}, false)
	s.idle("7", "o")
	s.choose("mtu")
	s.on("--mtu", "12", "enter")
	s.await("576")
	s.press("80", "enter")
	s.await("= 1280")
	s.idle("esc")
	s.await("Options: --mtu=1280")
	s.idle("enter")
	s.on("10.77.1.1/24", "enter")
	s.on("10.77.2.1/24", "enter")
	s.on(approving, "enter")
	if s.idle("7", "o"); steptest.Near(host).MTU != 1280 {
		t.Errorf("ran %q", host.Ran)
	}
	s.choose("mtu")
	s.await("> 1280")
	s.program.Send(tea.KeyMsg{Type: tea.KeyCtrlU})
	s.press("enter")
	s.neverShows("= 1280")
}

func TestOptionsThatContradictEachOtherAreRefused(t *testing.T) {
	s := open(t, fixtures.Healthy(), Options{}, false)
	s.idle("8", "o")
	s.choose("sweep")
	s.on("--sweep", "down", "enter")
	s.choose("size")
	s.on("--size", "64K", "enter")
	s.await("goes through every size")
	s.neverShows("= 65536")
}

func TestTheHistoryShowsDiffsAndUndoesAnAction(t *testing.T) {
	host := steptest.Addressed(t)
	s := open(t, host, Options{}, false)
	s.idle("h")
	s.await("IP address", "in force", "+", "address 10.9.0.1/24")
	s.idle("enter")
	s.on("Plan to take", "enter")
	s.on("This interrupts", "enter")
	s.await("taken back")
	if s.idle(); len(steptest.Near(host).Addresses) > 0 {
		t.Errorf("ran %q", host.Ran)
	}
}

func TestTheSubnetManagersPageOffersEitherHostOrBoth(t *testing.T) {
	here, peer := steptest.EquippedPair("ib", "ib")
	s := open(t, here, Options{}, false)
	s.addPeer("peer")
	s.await("Which mode")
	s.idle("6", "enter")
	s.await("On demo, this host", "On both")
	s.press("down", "enter")
	s.on(approving, "enter")
	s.await("opensm on peer:62:00.0/1")
	if s.idle(); len(steptest.Started(here, "systemctl start")) > 0 || len(steptest.Started(peer, "systemctl start")) == 0 {
		t.Errorf("ran %q here, and %q on the peer", here.Ran, peer.Ran)
	}
}
