package reach

import (
	"path"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
)

// blameSetting looks at the near end of one way of a path. sends is true for the end that sent the request.
func blameSetting(way Path, sends bool) (steps.Finding, bool) {
	near := way.Near
	if near.Port == nil {
		return steps.Finding{}, false
	}
	host, name := near.Port.Host(), near.Link.Name
	ignoresPings := "/proc/sys/net/ipv4/icmp_echo_ignore_all"
	if near.Address.Is6() {
		ignoresPings = "/proc/sys/net/ipv6/icmp/echo_ignore_all"
	}
	if !sends && host.Value(ignoresPings) == "1" {
		return PingsDropped.OnPort(near.Port, "%s is set to ignore pings", host.Label()).Saw("%s is 1", ignoresPings).
			Do("On %s, `echo 0 > %s` makes it answer.", host.Label(), ignoresPings), true
	}
	const noARP = 0x80
	if flags, _ := strconv.ParseUint(host.Value("/sys/class/net", name, "flags"), 0, 32); flags&noARP != 0 {
		return NeighbourUnresolved.OnPort(near.Port, "ARP is switched off for %s on %s", name, host.Label()).
			Do("On %s, run `%s`.", host.Label(), exec.Quote("ip", "link", "set", "dev", name, "arp", "on")), true
	}
	if !near.Address.Is4() {
		return steps.Finding{}, false
	}
	const neverReply = "8"
	for _, scope := range []string{name, "all"} {
		if setting := path.Join("/proc/sys/net/ipv4/conf", scope, "arp_ignore"); host.Value(setting) == neverReply {
			return NeighbourUnresolved.OnPort(near.Port, "%s is set never to answer ARP on %s", host.Label(), name).Saw("%s is 8", setting).
				Do("On %s, run `echo 0 > %s`.", host.Label(), exec.Quote(setting)), true
		}
	}
	for _, entry := range host.ARPEntries(name) {
		if entry.Permanent && entry.Address == way.Far.Address && !mayBeOf(entry, way.Far) {
			return NeighbourUnresolved.OnPort(near.Port, "%s has a fixed ARP entry for %s, which may be out of date", host.Label(), entry.Address).
				Saw("the entry has %s", entry.Hardware).
				Do("On %s, run `%s`.", host.Label(), exec.Quote("ip", "neighbour", "del", entry.Address.String(), "dev", name)), true
		}
	}
	return steps.Finding{}, false
}

// mayBeOf compares no more than the kernel's table shows. Of an IPoIB address that is only the start, which all ports share.
func mayBeOf(entry probe.ARPEntry, far End) bool {
	if far.Port == nil || far.Port.Layer == probe.InfiniBand {
		return false
	}
	return strings.EqualFold(far.Port.Host().Value("/sys/class/net", far.Link.Name, "address"), entry.Hardware)
}
