package exec

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/netip"
	"strconv"

	"github.com/safchain/ethtool"
	"github.com/vishvananda/netlink"
	"golang.org/x/sys/unix"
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

func readNetwork() (*Network, error) {
	links, linkErr := dump(netlink.LinkList)
	addresses, addressErr := dump(func() ([]netlink.Addr, error) { return netlink.AddrList(nil, netlink.FAMILY_ALL) })
	routes, routeErr := dump(func() ([]netlink.Route, error) { return netlink.RouteList(nil, netlink.FAMILY_V4) })
	if err := errors.Join(linkErr, addressErr, routeErr); err != nil {
		return nil, err
	}
	names := map[int]string{}
	for _, link := range links {
		names[link.Attrs().Index] = link.Attrs().Name
	}
	byLink := map[int][]Address{}
	for _, a := range addresses {
		byLink[a.LinkIndex] = append(byLink[a.LinkIndex], Address{
			Prefix: toPrefix(a.IPNet), Leased: a.Flags&unix.IFA_F_PERMANENT == 0, Tentative: a.Flags&unix.IFA_F_TENTATIVE != 0,
		})
	}
	network := &Network{}
	for _, link := range links {
		attrs := link.Attrs()
		entry := Link{
			Name: attrs.Name, Index: attrs.Index, Kind: link.Type(), Up: attrs.Flags&net.FlagUp != 0, MTU: attrs.MTU,
			Master: names[attrs.MasterIndex], Addresses: byLink[attrs.Index],
		}
		// For a veth, the kernel gives the other end in this field.
		if attrs.ParentIndex != attrs.Index && entry.Kind != "veth" {
			entry.Parent = names[attrs.ParentIndex]
		}
		if keyed, ok := link.(*netlink.IPoIB); ok {
			entry.PKey = keyed.Pkey
		}
		network.Links = append(network.Links, entry)
	}
	for _, route := range routes {
		to := netip.PrefixFrom(netip.IPv4Unspecified(), 0)
		if route.Dst != nil {
			to = toPrefix(route.Dst)
		}
		via, _ := netip.AddrFromSlice(route.Gw)
		network.Routes = append(network.Routes, Route{To: to, Link: names[route.LinkIndex], Via: via.Unmap()})
	}
	return network, nil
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
		return "", errors.Join(fmt.Errorf("no route to %s", address), err)
	}
	link, err := netlink.LinkByIndex(routes[0].LinkIndex)
	if err != nil {
		return "", err
	}
	return link.Attrs().Name, nil
}

func readSpeeds(link string) (*Speeds, error) {
	var settings ethtool.EthtoolCmd
	speed, err := settings.CmdGet(link)
	if err != nil {
		return nil, err
	}
	if speed == math.MaxUint32 {
		speed = 0
	}
	return &Speeds{Forced: settings.Autoneg == 0, Speed: int(speed)}, nil
}

func applyNetlink(op Netlink) error {
	link, err := netlink.LinkByName(op.Link)
	if err != nil {
		return fmt.Errorf("interface %s: %w", op.Link, err)
	}
	switch op.Action {
	case LinkUp:
		return netlink.LinkSetUp(link)
	case LinkDown:
		return netlink.LinkSetDown(link)
	case RemoveLink:
		return netlink.LinkDel(link)
	case SetMTU:
		mtu, err := strconv.Atoi(op.Value)
		if err != nil {
			return err
		}
		return netlink.LinkSetMTU(link, mtu)
	case AddAddress, RemoveAddress:
		address, err := netlink.ParseAddr(op.Value)
		if err != nil {
			return err
		}
		if op.Action == AddAddress {
			return netlink.AddrReplace(link, address)
		}
		// A network manager may have been quicker.
		if err := netlink.AddrDel(link, address); !errors.Is(err, unix.EADDRNOTAVAIL) {
			return err
		}
		return nil
	}
	return fmt.Errorf("netlink action %q: %w", op.Action, errors.ErrUnsupported)
}
