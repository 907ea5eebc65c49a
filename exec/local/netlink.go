package local

import (
	"errors"
	"net"
	"net/netip"
	"strconv"

	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// dump repeats a listing that the kernel interrupted because the table changed.
func dump[T any](list func() ([]T, error)) (rows []T, err error) {
	for range 5 {
		if rows, err = list(); !errors.Is(err, netlink.ErrDumpInterrupted) {
			break
		}
	}
	return rows, err
}

func readNetwork() (*exec.Network, error) {
	links, linkErr := dump(netlink.LinkList)
	addresses, addressErr := dump(func() ([]netlink.Addr, error) { return netlink.AddrList(nil, netlink.FAMILY_ALL) })
	routes, routeErr := dump(dumpRoutes)
	if err := errors.Join(linkErr, addressErr, routeErr); err != nil {
		return nil, err
	}
	names := map[int]string{}
	for _, link := range links {
		names[link.Attrs().Index] = link.Attrs().Name
	}
	byLink := map[int][]exec.Address{}
	for _, a := range addresses {
		byLink[a.LinkIndex] = append(byLink[a.LinkIndex], toAddress(a, names[a.LinkIndex]))
	}
	network := &exec.Network{}
	for _, link := range links {
		attrs := link.Attrs()
		entry := exec.Link{
			Name: attrs.Name, Index: attrs.Index, Kind: link.Type(), Up: attrs.Flags&net.FlagUp != 0, MTU: attrs.MTU,
			Master: names[attrs.MasterIndex], Addresses: byLink[attrs.Index],
		}
		// For a veth, the kernel gives the other end in this field.
		if attrs.ParentIndex != attrs.Index && entry.Kind != "veth" {
			entry.Parent = names[attrs.ParentIndex]
		}
		switch link := link.(type) {
		case *netlink.IPoIB:
			entry.PKey, entry.Connected = link.Pkey, link.Mode == netlink.IPOIB_MODE_CONNECTED
		case *netlink.Vlan:
			if entry.VLAN = link.VlanId; link.VlanProtocol == netlink.VLAN_PROTOCOL_8021AD {
				entry.VLANProtocol = "802.1ad"
			}
		case *netlink.Vxlan:
			entry.Parent = names[link.VtepDevIndex]
		}
		network.Links = append(network.Links, entry)
	}
	for _, message := range routes {
		if err := addRoute(network, message, names); err != nil {
			return nil, err
		}
	}
	return network, nil
}

func toAddress(a netlink.Addr, link string) exec.Address {
	address := exec.Address{
		Prefix: toPrefix(a.IPNet), Leased: a.Flags&unix.IFA_F_PERMANENT == 0, Tentative: a.Flags&unix.IFA_F_TENTATIVE != 0,
		Broadcast: toAddr(a.Broadcast), NoPrefixRoute: a.Flags&unix.IFA_F_NOPREFIXROUTE != 0, NoDAD: a.Flags&unix.IFA_F_NODAD != 0,
	}
	if a.Peer != nil {
		address.Peer = toPrefix(a.Peer)
	}
	if a.Label != link {
		address.Label = a.Label
	}
	if address.Prefix.Addr().Is4() { // an IPv6 address's scope follows from the address
		address.Scope = scopeName(a.Scope, unix.RT_SCOPE_UNIVERSE)
	}
	return address
}

func toPrefix(network *net.IPNet) netip.Prefix {
	address, _ := netip.AddrFromSlice(network.IP)
	bits, _ := network.Mask.Size()
	return netip.PrefixFrom(address.Unmap(), bits)
}

func readRoute(address string) (string, error) {
	target, err := netip.ParseAddr(address)
	if err != nil {
		return "", err
	}
	routes, err := netlink.RouteGet(target.AsSlice())
	if err != nil || len(routes) == 0 {
		return "", errors.Join(text.Errorf("no route to %s", address), err)
	}
	link, err := netlink.LinkByIndex(routes[0].LinkIndex)
	if err != nil {
		return "", err
	}
	return link.Attrs().Name, nil
}

func applyNetlink(op exec.Netlink) error {
	link, err := netlink.LinkByName(op.Link)
	if err != nil {
		return text.Errorf("interface %s: %w", op.Link, err)
	}
	switch op.Action {
	case exec.LinkUp:
		return netlink.LinkSetUp(link)
	case exec.LinkDown:
		return netlink.LinkSetDown(link)
	case exec.RemoveLink:
		return netlink.LinkDel(link)
	case exec.SetMTU:
		mtu, err := strconv.Atoi(op.Value)
		if err != nil {
			return err
		}
		return netlink.LinkSetMTU(link, mtu)
	case exec.AddAddress, exec.RemoveAddress:
		address, err := netlink.ParseAddr(op.Value)
		if err != nil {
			return err
		}
		if op.Action == exec.AddAddress {
			return netlink.AddrReplace(link, address)
		}
		// A network manager may have been quicker.
		if err := netlink.AddrDel(link, address); !errors.Is(err, unix.EADDRNOTAVAIL) {
			return err
		}
		return nil
	}
	return text.Errorf("netlink action %q: %w", op.Action, errors.ErrUnsupported)
}
