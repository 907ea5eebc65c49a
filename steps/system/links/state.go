// Package links changes a port's interfaces now, and puts back what was on them.
// What lasts across a reboot is the job of package networks.
package links

import (
	"encoding/json"
	"fmt"
	"net/netip"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

const keyLink = "link"

// The IPoIB modes.
const (
	Datagram  = "datagram"
	Connected = "connected"
)

// KernelChildName is the name that the kernel gives a child made through sysfs.
func KernelChildName(parent string, pkey uint16) string {
	return fmt.Sprintf("%.10s.%04x", parent, pkey)
}

// State is a port's interface as it was, so that it can be put back. It is stored in the journal.
// It holds only what was set for good: leases, and routes that the kernel or a daemon made, are left to their makers.
type State struct {
	Up  bool `json:"up,omitempty"`
	MTU int  `json:"mtu,omitempty"`
	// Mode is empty on Ethernet.
	Mode      string         `json:"ipoib_mode,omitempty"`
	Master    string         `json:"master,omitempty"`
	Bonded    bool           `json:"bonded,omitempty"`
	Addresses []netip.Prefix `json:"addresses,omitempty"`
	// LinkLocal lists the link-local addresses that the kernel did not make.
	LinkLocal []netip.Prefix `json:"link_local,omitempty"`
	// AddressWords has the words for `ip address`, for each address that is more than its prefix.
	AddressWords map[netip.Prefix][]string `json:"address_words,omitempty"`
	Routes       []exec.Route              `json:"routes,omitempty"`
	// Sourced routes are on other interfaces, and go with an address of this one, which is their source.
	Sourced  []exec.Route `json:"sourced_routes,omitempty"`
	Children []ChildState `json:"children,omitempty"`
	// Settings has those of keptSettings that differ from a new interface's.
	Settings map[string]string `json:"settings,omitempty"`

	// lost names what was there and cannot be put back. Only a state that was just captured has it.
	lost []string
	// inOpenVSwitch is known in such a state only, too.
	inOpenVSwitch bool
}

// ChildState is a P_Key child or a VLAN.
type ChildState struct {
	State
	Name string `json:"name"`
	// PKey is 0 for a VLAN.
	PKey uint16 `json:"pkey,omitempty"`
	// BySysfs children were made through create_child, and only they have a mode file.
	BySysfs      bool   `json:"by_sysfs,omitempty"`
	VLAN         int    `json:"vlan,omitempty"`
	VLANProtocol string `json:"vlan_protocol,omitempty"`
}

func (s State) ownAddresses() []netip.Prefix { return slices.Concat(s.Addresses, s.LinkLocal) }

// holds reports an address of the interface or of a child.
func (s State) holds(address netip.Addr) bool {
	return slices.ContainsFunc(s.ownAddresses(), func(prefix netip.Prefix) bool { return prefix.Addr() == address }) ||
		slices.ContainsFunc(s.Children, func(child ChildState) bool { return child.holds(address) })
}

// Save makes the journal's value.
func (s State) Save(port *probe.Port) exec.Value {
	encoded, _ := json.Marshal(s) // plain data always encodes
	return exec.Value{Subject: port.ID.String(), Key: keyLink, Old: string(encoded)}
}

// Saved finds a port's earlier state in a journal entry.
func Saved(entry exec.Entry, port *probe.Port) (State, bool) {
	var state State
	value, found := entry.Value(port.ID.String(), keyLink)
	return state, found && json.Unmarshal([]byte(value.Old), &state) == nil && state.MTU != 0
}

// Set is one netlink change, with its title and what it may cut.
func Set(netdev string, action exec.NetlinkAction, value string) exec.Change {
	change := exec.Change{Op: exec.Netlink{Action: action, Link: netdev, Value: value}, Cuts: []string{netdev}}
	switch action {
	case exec.LinkUp:
		change.Title, change.Cuts = text.F("bring %s up", netdev), nil
	case exec.AddAddress:
		change.Title, change.Cuts = text.F("give %s the address %s", netdev, value), nil
	case exec.LinkDown:
		change.Title = text.F("take %s down", netdev)
	case exec.SetMTU:
		change.Title = text.F("set the MTU of %s to %s", netdev, value)
	case exec.RemoveAddress:
		change.Title = text.F("take %s from %s", value, netdev)
	case exec.RemoveLink:
		change.Title = text.F("remove %s", netdev)
	}
	return change
}

// BringUp is the change that brings a port's interface up, journalled so that it can go down again.
func BringUp(port *probe.Port) exec.Change {
	change := Set(port.Netdev, exec.LinkUp, "")
	change.Host, change.Saves = port.ID.Host, []exec.Value{Capture(port).Save(port)}
	return change
}

// UsualDatagramMTU is what IPoIB gets in datagram mode on a fabric with the default partition.
const UsualDatagramMTU = 2044

// SetIPoIBMode switches between datagram and connected.
func SetIPoIBMode(netdev, mode string) exec.Change {
	return exec.Change{
		Title: text.F("put %s in %s mode", netdev, mode), Cuts: []string{netdev},
		Op: exec.SetAttribute{Path: probe.IPoIBModeFile(netdev), Value: mode},
	}
}
