package component

import (
	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
)

// Board is the part in which the wizard and the doctor differ: a list, and a text for each of its items.
type Board interface {
	// Show gives it the situation that the other methods go by.
	Show(Situation)
	List() *List
	// Detail is the text for the selected item.
	Detail(width int) Content
	// Step names the step whose output and options belong to the selected item. Follow is told of each step that begins.
	Step() string
	Follow(step string)
	// Position is for the header.
	Position() string
	// EnterKey acts on the selected item, and OtherKeys are the board's further commands.
	EnterKey() Key
	OtherKeys() []Key
	Press(tea.KeyMsg) []Request
	// Settle follows each piece of work.
	Settle(Settled) []Request
}

// Settled describes a piece of work that has ended.
type Settled struct {
	// First is true after the first survey, and Acted after an action.
	First, Acted bool
	// Rebooted is true when a simulated host is back from its reboot.
	Rebooted bool
	// Guided is true after the whole set-up, and PeerAdded where another host has joined.
	Guided, PeerAdded bool
}

// boardKeys are the commands that both boards have.
type boardKeys struct{ enter, probe, peer Key }

func newBoardKeys() boardKeys {
	return boardKeys{
		enter: Bind("enter").OnPage(text.T("enter"), text.T("run it, or run the plan that is shown")),
		probe: Bind("r").OnLine("r", text.T("probe")).OnPage("r", text.T("probe again")).AsMinor(),
		peer:  Bind("p").OnPage("p", text.T("add the host at the other end of the cable")),
	}
}

// request serves the commands that do not depend on the selected item.
func (k boardKeys) request(msg tea.KeyMsg) []Request {
	switch {
	case Pressed(msg, k.probe):
		return []Request{Dismiss{}, Probe{}}
	case Pressed(msg, k.peer):
		return []Request{AddPeer{}}
	}
	return nil
}
