package local

import (
	"net/netip"
	"reflect"
	"slices"
	"testing"

	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"

	"ibwizard/exec"
)

func routeMessage(to netip.Prefix, attributes ...*nl.RtAttr) []byte {
	header := nl.NewRtMsg()
	header.Family, header.Dst_len = unix.AF_INET, uint8(to.Bits())
	if to.Addr().Is6() {
		header.Family = unix.AF_INET6
	}
	message := slices.Clone(header.Serialize())
	for _, attribute := range append(attributes, nl.NewRtAttr(unix.RTA_DST, to.Addr().AsSlice())) {
		message = append(message, attribute.Serialize()...)
	}
	return message
}

func TestOnlyTheMainIPv4TableIsAmongRoutes(t *testing.T) {
	to4, to6, via := netip.MustParsePrefix("10.8.0.0/16"), netip.MustParsePrefix("fd00:8::/48"), netip.MustParseAddr("10.7.0.2")
	number := func(kind int, value uint32) *nl.RtAttr { return nl.NewRtAttr(kind, nl.Uint32Attr(value)) }
	gateway, link := nl.NewRtAttr(unix.RTA_GATEWAY, via.AsSlice()), number(unix.RTA_OIF, 1)
	metrics := nl.NewRtAttr(unix.RTA_METRICS, slices.Concat(
		number(unix.RTAX_LOCK, 1<<unix.RTAX_MTU).Serialize(), number(unix.RTAX_MTU, 1400).Serialize()))
	hop := func(index int32) []byte {
		return (&nl.RtNexthop{RtNexthop: unix.RtNexthop{Ifindex: index}}).Serialize()
	}
	var got exec.Network
	for _, message := range [][]byte{
		routeMessage(to4, link, gateway, number(unix.RTA_PRIORITY, 50), metrics),
		routeMessage(to4, link, gateway, number(unix.RTA_TABLE, 1000)),
		routeMessage(to6, link, nl.NewRtAttr(unix.RTA_SRC, to6.Addr().AsSlice())),
		routeMessage(to4, nl.NewRtAttr(unix.RTA_MULTIPATH, slices.Concat(hop(1), hop(2)))),
	} {
		if err := addRoute(&got, message, map[int]string{1: "ib0", 2: "ib1"}); err != nil {
			t.Fatal(err)
		}
	}
	want := exec.Network{
		Routes: []exec.Route{
			{To: to4, Link: "ib0", Via: via, Metric: 50, Protocol: exec.RouteAtBoot, Options: "mtu lock 1400"},
			{To: to4, Protocol: exec.RouteAtBoot, Unusual: true},
		},
		MoreRoutes: []exec.Route{
			{To: to4, Link: "ib0", Via: via, Table: 1000, Protocol: exec.RouteAtBoot},
			{To: to6, Link: "ib0", Protocol: exec.RouteAtBoot, Unusual: true},
			{To: to4, Link: "ib0", Protocol: exec.RouteAtBoot, Unusual: true},
			{To: to4, Link: "ib1", Protocol: exec.RouteAtBoot, Unusual: true},
		},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v\nwant %+v", got, want)
	}
}
