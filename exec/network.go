package exec

import (
	"net/netip"
	"slices"
)

// Network is a host's interfaces and routes.
type Network struct {
	Links []Link `json:"links"`
	// Routes is the main IPv4 table. MoreRoutes has the rest: IPv6, other tables, and each hop of a multipath route.
	Routes     []Route `json:"routes,omitempty"`
	MoreRoutes []Route `json:"more_routes,omitempty"`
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
	// Connected is the IPoIB mode, which sysfs does not show for every child.
	Connected bool `json:"connected,omitempty"`
	// VLAN is the id. VLANProtocol is empty for 802.1Q.
	VLAN         int    `json:"vlan,omitempty"`
	VLANProtocol string `json:"vlan_protocol,omitempty"`
}

// Address is one address of a Link.
type Address struct {
	Prefix netip.Prefix `json:"prefix"`
	// Leased addresses come from DHCP or a router. A tentative one cannot be used yet.
	Leased    bool `json:"leased,omitempty"`
	Tentative bool `json:"tentative,omitempty"`

	Peer      netip.Prefix `json:"peer,omitzero"`
	Broadcast netip.Addr   `json:"broadcast,omitzero"`
	// Label is empty where it is the interface's name, and Scope where it is global.
	Label         string `json:"label,omitempty"`
	Scope         string `json:"scope,omitempty"`
	NoPrefixRoute bool   `json:"no_prefix_route,omitempty"`
	NoDAD         bool   `json:"no_dad,omitempty"`
}

// Route is one entry of a routing table. Its words are those of `ip route`.
type Route struct {
	To     netip.Prefix `json:"to"`
	Link   string       `json:"link"`
	Via    netip.Addr   `json:"via,omitzero"`
	Source netip.Addr   `json:"source,omitzero"`
	Metric uint32       `json:"metric,omitempty"`
	// Table is 0 for the main one. Scope is empty where it is the one that `ip route` would choose.
	Table  uint32 `json:"table,omitempty"`
	Scope  string `json:"scope,omitempty"`
	OnLink bool   `json:"onlink,omitempty"`
	// Protocol says who made it. It is empty in what earlier releases stored, which was only To, Link and Via.
	Protocol string `json:"protocol,omitempty"`
	// Options holds further settings, as in "mtu 1400 initcwnd 20". It never holds an address.
	Options string `json:"options,omitempty"`
	// Unusual marks a route that these fields do not describe in full, such as a multipath one.
	Unusual bool `json:"unusual,omitempty"`
}

// The makers of a route, other than daemons. `ip route add` says boot.
const (
	RouteByKernel = "kernel"
	RouteAtBoot   = "boot"
	RouteStatic   = "static"
)

// AllRoutes lists the routes of both families and of every table.
func (n Network) AllRoutes() []Route { return slices.Concat(n.Routes, n.MoreRoutes) }

// AddRoute files a route under Routes or MoreRoutes.
func (n *Network) AddRoute(route Route) {
	if route.To.Addr().Is4() && route.Table == 0 {
		n.Routes = append(n.Routes, route)
	} else {
		n.MoreRoutes = append(n.MoreRoutes, route)
	}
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
	// An empty name would stand for the parent of every interface that has none.
	above := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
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
