package system

import (
	"encoding/json"
	"net/netip"
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
)

const keyLink = "link"

// LinkState is a port's interface as it was, so that it can be put back. It is stored in the journal.
// It holds only what was set for good: leases, and routes that the kernel or a daemon made, are left to their makers.
type LinkState struct {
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

	// lost names what was there and cannot be put back. Only a state that was just captured has it.
	lost []string
}

// ChildState is a P_Key child or a VLAN.
type ChildState struct {
	LinkState
	Name string `json:"name"`
	// PKey is 0 for a VLAN.
	PKey uint16 `json:"pkey,omitempty"`
	// BySysfs children were made through create_child, and only they have a mode file.
	BySysfs      bool   `json:"by_sysfs,omitempty"`
	VLAN         int    `json:"vlan,omitempty"`
	VLANProtocol string `json:"vlan_protocol,omitempty"`
}

func (s LinkState) ownAddresses() []netip.Prefix { return slices.Concat(s.Addresses, s.LinkLocal) }

// holds reports an address of the interface or of a child.
func (s LinkState) holds(address netip.Addr) bool {
	return slices.ContainsFunc(s.ownAddresses(), func(prefix netip.Prefix) bool { return prefix.Addr() == address }) ||
		slices.ContainsFunc(s.Children, func(child ChildState) bool { return child.holds(address) })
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
