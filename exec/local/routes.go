package local

import (
	"cmp"
	"encoding/binary"
	"net/netip"
	"strconv"
	"strings"
	"syscall"

	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"

	"ibwizard/exec"
)

// dumpRoutes asks the kernel itself. The library's list drops the attributes that it does not know, and a route that
// has one must not pass for a plain route.
func dumpRoutes() ([][]byte, error) {
	request := nl.NewNetlinkRequest(unix.RTM_GETROUTE, unix.NLM_F_DUMP)
	request.AddData(&nl.RtMsg{})
	return request.Execute(unix.NETLINK_ROUTE, unix.RTM_NEWROUTE)
}

var (
	routeProtocols = map[uint8]string{
		unix.RTPROT_KERNEL: exec.RouteByKernel, unix.RTPROT_BOOT: exec.RouteAtBoot, unix.RTPROT_STATIC: exec.RouteStatic,
		unix.RTPROT_RA: "ra", unix.RTPROT_DHCP: "dhcp",
	}
	scopes = map[int]string{
		unix.RT_SCOPE_UNIVERSE: "global", unix.RT_SCOPE_SITE: "site", unix.RT_SCOPE_LINK: "link", unix.RT_SCOPE_HOST: "host",
	}
	// routeMetrics are those that `ip route` takes as a plain number.
	routeMetrics = map[uint16]string{
		unix.RTAX_MTU: "mtu", unix.RTAX_WINDOW: "window", unix.RTAX_SSTHRESH: "ssthresh", unix.RTAX_CWND: "cwnd",
		unix.RTAX_ADVMSS: "advmss", unix.RTAX_REORDERING: "reordering", unix.RTAX_HOPLIMIT: "hoplimit",
		unix.RTAX_INITCWND: "initcwnd", unix.RTAX_INITRWND: "initrwnd", unix.RTAX_QUICKACK: "quickack",
	}
	routePreferences = map[byte]string{1: "pref high", 3: "pref low"}
)

// scopeName is empty for the usual scope.
func scopeName(scope, usual int) string {
	if scope == usual {
		return ""
	}
	return cmp.Or(scopes[scope], strconv.Itoa(scope))
}

func toAddr(raw []byte) netip.Addr {
	address, _ := netip.AddrFromSlice(raw)
	return address
}

// addRoute files one of the kernel's messages. It leaves out cached routes and those for the host's own addresses.
func addRoute(n *exec.Network, message []byte, names map[int]string) error {
	header := nl.DeserializeRtMsg(message)
	anywhere, known := map[uint8]netip.Addr{unix.AF_INET: netip.IPv4Unspecified(), unix.AF_INET6: netip.IPv6Unspecified()}[header.Family]
	ownAddress := header.Protocol == unix.RTPROT_KERNEL && header.Type != unix.RTN_UNICAST
	if !known || ownAddress || header.Flags&unix.RTM_F_CLONED != 0 {
		return nil
	}
	attributes, err := nl.ParseRouteAttr(message[header.Len():])
	if err != nil {
		return err
	}
	route := exec.Route{
		To: netip.PrefixFrom(anywhere, int(header.Dst_len)), OnLink: header.Flags&unix.RTNH_F_ONLINK != 0,
		Protocol: cmp.Or(routeProtocols[header.Protocol], strconv.Itoa(int(header.Protocol))),
		Unusual:  header.Type != unix.RTN_UNICAST || header.Tos != 0,
	}
	var hops []byte
	for _, attribute := range attributes {
		switch attribute.Attr.Type {
		case unix.RTA_OIF:
			route.Link = names[int(binary.NativeEndian.Uint32(attribute.Value))]
		case unix.RTA_MULTIPATH:
			route.Unusual, hops = true, attribute.Value
		default:
			applyAttribute(&route, attribute)
		}
	}
	usualScope := unix.RT_SCOPE_UNIVERSE
	if anywhere.Is4() && !route.Via.IsValid() && hops == nil {
		usualScope = unix.RT_SCOPE_LINK
	}
	route.Scope = scopeName(int(header.Scope), usualScope)
	n.AddRoute(route)
	for len(hops) >= unix.SizeofRtNexthop {
		hop := nl.DeserializeRtNexthop(hops)
		route.Link = names[int(hop.Ifindex)]
		n.MoreRoutes = append(n.MoreRoutes, route)
		hops = hops[min(max(int(hop.RtNexthop.Len), unix.SizeofRtNexthop), len(hops)):]
	}
	return nil
}

func applyAttribute(r *exec.Route, attribute syscall.NetlinkRouteAttr) {
	const familySize, expiryOffset = 2, 8
	switch value := attribute.Value; attribute.Attr.Type {
	case unix.RTA_DST:
		r.To = netip.PrefixFrom(toAddr(value), r.To.Bits())
	case unix.RTA_GATEWAY:
		r.Via = toAddr(value)
	case unix.RTA_VIA:
		r.Via = toAddr(value[familySize:])
	case unix.RTA_PREFSRC:
		r.Source = toAddr(value)
	case unix.RTA_PRIORITY:
		r.Metric = binary.NativeEndian.Uint32(value)
	case unix.RTA_TABLE:
		if table := binary.NativeEndian.Uint32(value); table != unix.RT_TABLE_MAIN {
			r.Table = table
		}
	case unix.RTA_PREF:
		addOption(r, routePreferences[value[0]])
	case unix.RTA_METRICS:
		applyMetrics(r, value)
	case unix.RTA_CACHEINFO:
		r.Unusual = r.Unusual || binary.NativeEndian.Uint32(value[expiryOffset:]) != 0
	default:
		r.Unusual = true
	}
}

func applyMetrics(r *exec.Route, nested []byte) {
	metrics, err := nl.ParseRouteAttr(nested)
	r.Unusual = r.Unusual || err != nil
	var locked uint32
	for _, metric := range metrics {
		// The kernel sends the locks first.
		switch kind := metric.Attr.Type; {
		case kind == unix.RTAX_LOCK:
			locked = binary.NativeEndian.Uint32(metric.Value)
		case routeMetrics[kind] == "":
			r.Unusual = true
		default:
			if addOption(r, routeMetrics[kind]); locked&(1<<kind) != 0 {
				addOption(r, "lock")
			}
			addOption(r, strconv.FormatUint(uint64(binary.NativeEndian.Uint32(metric.Value)), 10))
		}
	}
}

func addOption(r *exec.Route, words string) { r.Options = strings.TrimSpace(r.Options + " " + words) }
