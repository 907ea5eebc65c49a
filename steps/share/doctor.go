package share

import (
	"cmp"
	"net/netip"
	"path"
	"slices"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// examine looks at a host's NFS mounts and NVMe controllers, whoever made them.
func examine(env steps.Env, host *probe.Host, result *steps.Result) {
	live, asking := nfsMounts(host), steps.Where(configuredNFS(host), mount.overRDMA)
	for _, m := range live {
		wanted := steps.First(asking, func(other mount) bool { return other.point == m.point })
		switch {
		case m.overRDMA():
			result.Find(withoutRDMA(env, host, m, text.F("the mount at %s has lost its RDMA connection", m.point))...)
		case wanted.point != "":
			result.Find(nfsWithoutRDMA.OnHost(host, "%s asks for RDMA, and %s runs over %s", wanted.place, m.point, m.value("proto")).
				Saw("%s", whyOverTCP(live, m)).Do("Unmount it and the other mounts of that server, and mount it first; or give it another `vers=` than theirs."))
		default:
			result.Find(overTCP(env, host, nfsOverTCP, text.F("the NFS mount at %s", m.point), m.server())...)
		}
	}
	for _, m := range asking {
		if !m.has("noauto") && !slices.ContainsFunc(live, func(other mount) bool { return other.point == m.point }) {
			result.Find(withoutRDMA(env, host, m, text.F("the mount at %s cannot have RDMA", m.point))...)
		}
	}
	for _, c := range controllers(host) {
		switch {
		case c.transport == "tcp":
			result.Find(overTCP(env, host, nvmeOverTCP, text.F("the NVMe controller %s", c.name), c.target)...)
		case c.transport == "rdma" && c.state != "live" && c.state != "":
			why := cmp.Or(whyUnreachable(env, host, c.target), text.F("the link is fine, so the target at %s is away or does not listen", c.target))
			result.Find(nvmeWithoutRDMA.OnHost(host, "%s", text.OnHost(host.Name(),
				text.F("the NVMe controller %s is %s: %s", c.name, c.state, why))))
		}
	}
}

func whyOverTCP(live []mount, m mount) string {
	other := steps.First(live, func(other mount) bool {
		return other.point != m.point && !other.overRDMA() && other.value("vers") == m.value("vers") && other.server() == m.server()
	})
	if other.point != "" {
		return text.F("it shares the connection of %s, since the kernel keeps one for each server and version", other.point)
	}
	return text.T("it was mounted by hand, or before that line was written")
}

// overTCP speaks only where both ends could use RDMA.
func overTCP(env steps.Env, host *probe.Host, kind *steps.Kind, what string, server netip.Addr) []steps.Finding {
	found := func(sentence string) []steps.Finding {
		return []steps.Finding{kind.OnHost(host, "%s", text.OnHost(host.Name(), sentence))}
	}
	if !server.IsValid() || hasAddress(host, server) {
		return nil
	}
	if other := steps.First(env.Hosts, func(other *probe.Host) bool { return hasAddress(other, server) }); other != nil {
		for _, port := range steps.Where(host.Ports(), carriesRDMA) {
			if slices.ContainsFunc(other.Ports(), func(far *probe.Port) bool { return carriesRDMA(far) && env.Map.Reaches(port, far) }) {
				return found(text.F("%s runs over TCP to %s, where %s could carry it by RDMA", what, server, port.Label()))
			}
		}
		return nil
	}
	// A server beyond a router may have any card.
	port := steps.First(portsTowards(host, server), func(port *probe.Port) bool {
		return carriesRDMA(port) && slices.ContainsFunc(port.Addresses(), func(own netip.Prefix) bool { return own.Contains(server) })
	})
	switch {
	case port == nil:
		return nil
	case port.Layer == probe.InfiniBand:
		return found(text.F("%s runs over TCP to %s, where %s could carry it by RDMA", what, server, port.Label()))
	}
	return found(text.F("%s runs over TCP to %s; %s could carry it by RDMA, if that host has a RoCE card", what, server, port.Label()))
}

// withoutRDMA speaks only where it knows a cause. A mount that waits for its first access is no fault.
func withoutRDMA(env steps.Env, host *probe.Host, m mount, symptom string) []steps.Finding {
	why := whyUnreachable(env, host, m.server())
	server := steps.First(env.Hosts, func(other *probe.Host) bool { return hasAddress(other, m.server()) })
	if name, _ := steps.SplitHost(m.source); !m.server().IsValid() {
		server = steps.First(env.Hosts, func(other *probe.Host) bool { return isCalled(env, other, name) })
	}
	switch port := cmp.Or(m.value("port"), rdmaPort); {
	case lacksModule(host):
		why = text.F("the kernel has no %s module", module)
	case host.ModuleMissing(module) && len(host.Blacklisted(module)) > 0:
		why = text.F("%s keeps its module from loading", host.Blacklisted(module)[0])
	case why == "" && server != nil && server.Root() && !listens(server, port):
		why = text.F("the NFS server of %s does not listen for RDMA on port %s", server.Label(), port)
	}
	if why == "" {
		return nil
	}
	return []steps.Finding{nfsWithoutRDMA.OnHost(host, "%s", text.OnHost(host.Name(), text.F("%s: %s", symptom, why))).Saw("%s has %s", m.place, m.source)}
}

// whyUnreachable is empty where an Active RDMA port leads to an address, or that cannot be told.
func whyUnreachable(env steps.Env, host *probe.Host, server netip.Addr) string {
	route, err := host.RouteTo(server.String())
	if !server.IsValid() || err != nil || hasAddress(host, server) {
		return ""
	}
	ports := portsTowards(host, server)
	switch {
	case slices.ContainsFunc(ports, carriesRDMA):
		return ""
	case len(ports) > 0 && ports[0].Device == "":
		return text.F("%s has no RDMA device", ports[0].Label())
	case len(ports) > 0:
		return text.F("%s is %s", ports[0].Label(), steps.PortState(ports[0]))
	case hasOtherRDMA(host, route):
		return ""
	}
	return text.F("%s is reached through %s, which is no RDMA port; `%s` shows the link's addresses", server, route, env.Command("status"))
}

// hasOtherRDMA reports an interface on another maker's RDMA card, or on a software one.
func hasOtherRDMA(host *probe.Host, link string) bool {
	network, _ := host.Network()
	for _, device := range host.Glob("/sys/class/infiniband/*") {
		names, _ := host.List(path.Join(device, "device/net")) // a software device names its parent
		if slices.Contains(network.Above(append(names, host.Value(device, "parent"))...), link) {
			return true
		}
	}
	return false
}

type controller struct {
	name, transport, state string
	target                 netip.Addr
}

func controllers(host *probe.Host) (remote []controller) {
	for _, dir := range host.Glob("/sys/class/nvme/nvme*") {
		c := controller{name: path.Base(dir), transport: host.Value(dir, "transport")}
		if c.transport == "tcp" || c.transport == "rdma" {
			address := mount{options: strings.Split(host.Value(dir, "address"), ",")}.value("traddr")
			c.target, _ = netip.ParseAddr(address)
			c.state = host.Value(dir, "state")
			remote = append(remote, c)
		}
	}
	return remote
}
