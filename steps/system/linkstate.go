package system

import (
	"encoding/json"
	"net/netip"
	"slices"
	"strconv"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
)

const keyLink = "link"

// LinkState is a port's interface as it was, so that it can be put back. It is stored in the journal.
type LinkState struct {
	Up        bool           `json:"up,omitempty"`
	MTU       int            `json:"mtu,omitempty"`
	Mode      string         `json:"ipoib_mode,omitempty"`
	Master    string         `json:"master,omitempty"`
	Addresses []netip.Prefix `json:"addresses,omitempty"`
	Routes    []exec.Route   `json:"routes,omitempty"`
}

// CaptureLink reads the state now.
func CaptureLink(port *probe.Port) LinkState {
	link := port.Link()
	if link == nil {
		return LinkState{}
	}
	state := LinkState{Up: link.Up, MTU: link.MTU, Mode: port.IPoIBMode(), Master: link.Master, Addresses: link.Prefixes()}
	network, _ := port.Host().Network()
	for _, route := range network.Routes {
		if route.Link == link.Name && route.Via.IsValid() {
			state.Routes = append(state.Routes, route)
		}
	}
	return state
}

// Save makes the journal's value.
func (s LinkState) Save(port *probe.Port) exec.Value {
	encoded, _ := json.Marshal(s) // plain data always encodes
	return exec.Value{Subject: port.ID.String(), Key: keyLink, Old: string(encoded)}
}

// SavedLink finds a port's earlier state in a journal entry.
func SavedLink(entry exec.Entry, port *probe.Port) (LinkState, bool) {
	var state LinkState
	value, found := entry.Value(port.ID.String(), keyLink)
	return state, found && json.Unmarshal([]byte(value.Old), &state) == nil && state.MTU != 0
}

// Rebuild plans the state on an interface that has just been made anew.
func (s LinkState) Rebuild(netdev string) exec.Plan {
	if !s.Up {
		return nil
	}
	blank := LinkState{}
	if s.Mode == Datagram {
		blank.Mode, blank.MTU = s.Mode, s.MTU // the subnet manager decides this MTU
	}
	return s.from(blank, netdev)
}

// Restore plans the way back to the state. Addresses that were added since are left alone.
func (s LinkState) Restore(port *probe.Port) exec.Plan {
	if port.Link() == nil {
		return nil
	}
	return s.from(CaptureLink(port), port.Netdev).On(port.ID.Host)
}

func (s LinkState) from(now LinkState, netdev string) exec.Plan {
	var plan exec.Plan
	if now.Up && !s.Up {
		plan = append(plan, SetLink(netdev, exec.LinkDown, ""))
	}
	if now.Mode != s.Mode && s.Mode != "" {
		plan = append(plan, SetIPoIBMode(netdev, s.Mode))
	}
	if now.MTU != s.MTU {
		plan = append(plan, SetLink(netdev, exec.SetMTU, strconv.Itoa(s.MTU)))
	}
	if now.Master != s.Master && s.Master != "" {
		plan = append(plan, exec.Do("put "+netdev+" back into "+s.Master, "ip", "link", "set", "dev", netdev, "master", s.Master)...)
	}
	for _, address := range s.Addresses {
		if !slices.Contains(now.Addresses, address) {
			plan = append(plan, SetLink(netdev, exec.AddAddress, address.String()))
		}
	}
	if s.Up && !now.Up {
		plan = append(plan, SetLink(netdev, exec.LinkUp, ""))
	}
	for _, route := range s.Routes {
		if !slices.Contains(now.Routes, route) {
			// Appended, so that a route which has come since still goes first.
			restore := exec.Do("restore the route to "+route.To.String(), "ip", "route", "append", route.To.String(), "via", route.Via.String(), "dev", netdev)
			restore[0].Check = func(exec.Output) error { return nil } // a network manager may have been quicker
			plan = append(plan, restore...)
		}
	}
	return plan
}

// SetLink is one netlink change, with its title and what it may cut.
func SetLink(netdev string, action exec.NetlinkAction, value string) exec.Change {
	change := exec.Change{Op: exec.Netlink{Action: action, Link: netdev, Value: value}, Cuts: []string{netdev}}
	switch action {
	case exec.LinkUp:
		change.Title, change.Cuts = "bring "+netdev+" up", nil
	case exec.AddAddress:
		change.Title, change.Cuts = "give "+netdev+" the address "+value, nil
	case exec.LinkDown:
		change.Title = "take " + netdev + " down"
	case exec.SetMTU:
		change.Title = "set the MTU of " + netdev + " to " + value
	case exec.RemoveAddress:
		change.Title = "take " + value + " from " + netdev
	case exec.RemoveLink:
		change.Title = "remove " + netdev
	}
	return change
}

// BringUp is the change that brings a port's interface up, journalled so that it can go down again.
func BringUp(port *probe.Port) exec.Change {
	change := SetLink(port.Netdev, exec.LinkUp, "")
	change.Host, change.Saves = port.ID.Host, []exec.Value{CaptureLink(port).Save(port)}
	return change
}

// UsualDatagramMTU is what IPoIB gets in datagram mode on a fabric with the default partition.
const UsualDatagramMTU = 2044

// SetIPoIBMode switches between datagram and connected.
func SetIPoIBMode(netdev, mode string) exec.Change {
	return exec.Change{
		Title: "put " + netdev + " in " + mode + " mode", Cuts: []string{netdev},
		Op: exec.SetAttribute{Path: probe.IPoIBModeFile(netdev), Value: mode},
	}
}

// RestoreLinks plans every interface state in an entry, once: some MTUs never read back as they were set.
func RestoreLinks(env steps.Env, undoing steps.Undoing) exec.Plan {
	var plan exec.Plan
	for _, port := range undoing.Host.Ports() {
		if state, saved := SavedLink(undoing.Entry, port); saved && !env.Notes.Marked(keyLink) {
			plan = append(plan, state.Restore(port)...)
		}
	}
	if len(plan) > 0 {
		env.Notes.MarkAfter(&plan[len(plan)-1], keyLink)
	}
	return plan
}
