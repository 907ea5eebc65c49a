package exec

import (
	"net/netip"
	"slices"
)

// Network is a host's interfaces and routes.
type Network struct {
	Links  []Link  `json:"links"`
	Routes []Route `json:"routes,omitempty"`
}

// Link is one network interface.
type Link struct {
	Name  string `json:"name"`
	Index int    `json:"index"`
	Kind  string `json:"kind,omitempty"`
	Up    bool   `json:"up,omitempty"`
	MTU   int    `json:"mtu"`
	// Master is the bridge or bond that it belongs to. Parent is the interface that it is a child of.
	Master    string    `json:"master,omitempty"`
	Parent    string    `json:"parent,omitempty"`
	PKey      uint16    `json:"pkey,omitempty"`
	Addresses []Address `json:"addresses,omitempty"`
}

// Address is one address of a Link.
type Address struct {
	Prefix netip.Prefix `json:"prefix"`
	// Leased addresses come from DHCP or a router. A tentative one cannot be used yet.
	Leased    bool `json:"leased,omitempty"`
	Tentative bool `json:"tentative,omitempty"`
}

// Route is one entry of the main table.
type Route struct {
	To   netip.Prefix `json:"to"`
	Link string       `json:"link"`
	Via  netip.Addr   `json:"via,omitzero"`
}

// Speeds are an Ethernet interface's speed settings, in Mb/s.
type Speeds struct {
	// Forced is true with autonegotiation off. Speed is 0 where the driver does not say.
	Forced bool `json:"forced,omitempty"`
	Speed  int  `json:"speed,omitempty"`
}

// Link finds an interface; nil if there is none of that name.
func (n Network) Link(name string) *Link {
	for i := range n.Links {
		if n.Links[i].Name == name {
			return &n.Links[i]
		}
	}
	return nil
}

// Owner names the interface that has an address.
func (n Network) Owner(address netip.Addr) string {
	for _, link := range n.Links {
		if slices.ContainsFunc(link.Addresses, func(a Address) bool { return a.Prefix.Addr() == address.WithZone("") }) {
			return link.Name
		}
	}
	return ""
}

// Above returns the interfaces with all that is built on them: bridges, bonds, VLANs and other children.
func (n Network) Above(names ...string) []string {
	above := slices.Clone(names)
	for grown := true; grown; {
		grown = false
		add := func(lower, upper string) {
			if upper != "" && slices.Contains(above, lower) && !slices.Contains(above, upper) {
				above, grown = append(above, upper), true
			}
		}
		for _, link := range n.Links {
			add(link.Name, link.Master)
			add(link.Parent, link.Name)
		}
	}
	return above
}

// Prefixes lists the addresses other than link-local ones.
func (l *Link) Prefixes() []netip.Prefix {
	if l == nil {
		return nil
	}
	var prefixes []netip.Prefix
	for _, address := range l.Addresses {
		if !address.Prefix.Addr().IsLinkLocalUnicast() {
			prefixes = append(prefixes, address.Prefix)
		}
	}
	return prefixes
}

// NetlinkAction says what a Netlink operation does with its Value.
type NetlinkAction string

// The netlink actions.
const (
	LinkUp        NetlinkAction = "up"
	LinkDown      NetlinkAction = "down"
	SetMTU        NetlinkAction = "mtu"
	AddAddress    NetlinkAction = "add-address"
	RemoveAddress NetlinkAction = "remove-address"
	RemoveLink    NetlinkAction = "remove-link"
)

// Netlink changes an interface.
type Netlink struct {
	Action      NetlinkAction
	Link, Value string
}

// Shell implements Op.
func (n Netlink) Shell() string {
	switch n.Action {
	case SetMTU:
		return Quote("ip", "link", "set", "dev", n.Link, "mtu", n.Value)
	case AddAddress:
		return Quote("ip", "address", "replace", n.Value, "dev", n.Link)
	case RemoveAddress:
		return Quote("ip", "address", "del", n.Value, "dev", n.Link)
	case RemoveLink:
		return Quote("ip", "link", "del", "dev", n.Link)
	default:
		return Quote("ip", "link", "set", "dev", n.Link, string(n.Action))
	}
}
