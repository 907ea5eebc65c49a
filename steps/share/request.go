package share

import (
	"net/netip"
	"slices"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// share is a request, tied to a link. Without a peer, one of its hosts and that host's port are nil.
type share struct {
	server, client               *probe.Host
	serverPort, clientPort       *probe.Port
	serverAddress, clientAddress netip.Addr
	// Both paths have their links resolved, as the kernel shows them.
	folder, mountPoint string
	readOnly           bool
}

func (s share) source() string { return inBrackets(s.serverAddress) + ":" + s.folder }

func inBrackets(address netip.Addr) string {
	if address.Is6() {
		return "[" + address.String() + "]"
	}
	return address.String()
}

// placesOf reads the hosts and paths of the answers. It needs no link.
func placesOf(env steps.Env) (share, error) {
	var s share
	serverName, folder := steps.SplitHost(optionExport.Get(env))
	clientName, mountPoint := steps.SplitHost(optionMount.Get(env))
	if mountPoint == "" {
		mountPoint = defaultMountPoint(folder)
	}
	here, there := env.Hosts[0], steps.First(env.Hosts[1:], func(*probe.Host) bool { return true })
	switch {
	case serverName == "" || isCalled(env, here, serverName):
		s.server, s.client = here, there
	case there == nil || isCalled(env, there, serverName):
		s.server, s.client = there, here
	default:
		return s, steps.BadInput("--export: %s is neither this host nor the peer, %s", serverName, there.Name())
	}
	if clientName != "" && s.client != nil && !isCalled(env, s.client, clientName) {
		return s, steps.BadInput("--mount: the folder is mounted on the other host than its own, which is %s and not %s", s.client.Label(), clientName)
	}
	s.folder, s.mountPoint = resolved(s.server, folder), resolved(s.client, mountPoint)
	return s, nil
}

func isCalled(env steps.Env, host *probe.Host, name string) bool {
	withoutUser := func(target string) string { return strings.Trim(target[strings.LastIndexByte(target, '@')+1:], "[]") }
	short, _, _ := strings.Cut(host.Hostname(), ".")
	names := []string{host.Name(), host.Hostname(), short, "localhost"}
	if host.Name() != "" {
		names[len(names)-1] = steps.Peer.Get(env)
	}
	if address, err := netip.ParseAddr(withoutUser(name)); err == nil && hasAddress(host, address) {
		return true
	}
	return slices.ContainsFunc(names, func(own string) bool { return strings.EqualFold(withoutUser(own), withoutUser(name)) })
}

func hasAddress(host *probe.Host, address netip.Addr) bool {
	network, _ := host.Network() // it has none then
	for _, link := range network.Links {
		if slices.ContainsFunc(link.Prefixes(), func(own netip.Prefix) bool { return own.Addr() == address }) {
			return true
		}
	}
	return false
}

// shareOf also finds the link, and keeps an earlier --read-only that is not spoken of now.
func shareOf(env steps.Env) (share, error) {
	s, err := placesOf(env)
	if err != nil {
		return s, err
	}
	near, far, err := endsOf(env)
	if s.server != env.Hosts[0] {
		near, far = far, near
	}
	s.serverPort, s.serverAddress, s.clientPort, s.clientAddress = near.port, near.address, far.port, far.address
	if s.readOnly = optionReadOnly.Get(env); len(optionReadOnly.All(env)) == 0 {
		s.readOnly = s.wasReadOnly()
	}
	return s, err
}

func (s share) wasReadOnly() bool {
	if s.server != nil {
		return slices.ContainsFunc(ownExports(s.server), func(e export) bool {
			return e.folder == s.folder && e.client == s.clientAddress.String() && e.readOnly()
		})
	}
	return slices.ContainsFunc(ownMounts(s.client), func(m mount) bool { return m.point == s.mountPoint && m.has("ro") })
}

// end is one side of the link. Its port is nil on a host that is out of reach.
type end struct {
	port    *probe.Port
	address netip.Addr
}

// addressedEnds lists a host's Active ports with each of their addresses: chosen ports first, and IPv4 first.
func addressedEnds(env steps.Env, host *probe.Host) (ends []end) {
	for _, four := range []bool{true, false} {
		for _, port := range steps.Where(host.Ports(), func(port *probe.Port) bool { return carriesRDMA(port) && mayUse(env, port) }) {
			for _, prefix := range port.Addresses() {
				if prefix.Addr().Is4() == four {
					ends = append(ends, end{port, prefix.Addr()})
				}
			}
		}
	}
	return ends
}

// mayUse leaves the peer's ports open, unless one of them was named.
func mayUse(env steps.Env, port *probe.Port) bool {
	return env.Chosen(port) || len(env.PortsOn(port.Host())) == 0
}

func carriesRDMA(port *probe.Port) bool { return port.State == probe.Active && port.Device != "" }

// leadsTo reports that an address is in the end's subnet, and that the host sends there from this end.
func (e end) leadsTo(far netip.Addr) bool {
	inSubnet := slices.ContainsFunc(e.port.Addresses(), func(own netip.Prefix) bool { return own.Addr() == e.address && own.Contains(far) })
	if !inSubnet || hasAddress(e.port.Host(), far) {
		return false
	}
	source, err := e.port.Host().SourceFor(far)
	return (err != nil || source == e.address) && slices.Contains(portsTowards(e.port.Host(), far), e.port)
}

// portsTowards lists the ports beneath the interface through which a host reaches an address.
func portsTowards(host *probe.Host, address netip.Addr) []*probe.Port {
	route, _ := host.RouteTo(address.String()) // there are none then
	network, _ := host.Network()
	return steps.Where(host.Ports(), func(port *probe.Port) bool { return slices.Contains(network.Above(port.Netdev), route) })
}

func endsOf(env steps.Env) (near, far end, err error) {
	if len(env.Hosts) == 1 {
		return endsWithoutPeer(env)
	}
	for _, near := range addressedEnds(env, env.Hosts[0]) {
		for _, far := range addressedEnds(env, env.Hosts[1]) {
			if near.port.Layer == far.port.Layer && near.leadsTo(far.address) && far.leadsTo(near.address) {
				return near, far, nil
			}
		}
	}
	return near, far, steps.Refuse("no-address", "the two hosts have no addresses in one subnet that they reach over this link; `%s` says why",
		env.Command("doctor"))
}

func endsWithoutPeer(env steps.Env) (near, far end, err error) {
	far.address = farAddressOf(env)
	ends := addressedEnds(env, env.Hosts[0])
	near = steps.First(ends, func(e end) bool { return e.leadsTo(far.address) })
	switch {
	case len(ends) > 0 && !slices.ContainsFunc(ends, func(e end) bool { return env.Map.Sure(e.port) == nil }):
		err = steps.Refuse("no-far-end", "both ends of the cable are in this host, so there is nobody to share with")
	case !far.address.IsValid():
		err = steps.Refuse("no-address", "the other host's address on this link is not known; give --peer HOST, or --far-address ADDRESS")
	case near.port == nil:
		err = steps.Refuse("no-address", "%s is not another host in the subnet of an Active port, so RDMA cannot reach it", far.address)
	}
	return near, far, err
}

// farAddressOf is what the user has said, with --far-address or as the host of --export.
func farAddressOf(env steps.Env) netip.Addr {
	host, _ := steps.SplitHost(optionExport.Get(env))
	if address, err := parseAddress(host); err == nil && !hasAddress(env.Hosts[0], address) && !optionFarAddress.Get(env).IsValid() {
		return address
	}
	return optionFarAddress.Get(env)
}

// likelyFarAddress is alone where no other host can have it: it has no rival on a cable that leads to no known switch.
func likelyFarAddress(env steps.Env) (likely netip.Addr, alone bool) {
	ends := steps.Where(addressedEnds(env, env.Hosts[0]), func(e end) bool { return env.Map.Sure(e.port) == nil })
	if len(ends) == 0 {
		return likely, false
	}
	near := ends[0]
	network, _ := near.port.Host().Network()
	var neighbours []netip.Addr
	for _, link := range network.Above(near.port.Netdev) {
		for _, entry := range near.port.Host().ARPEntries(link) {
			neighbours = append(neighbours, entry.Address)
		}
	}
	// Two ends that ibwizard has set up, and most that people have, are .1 and .2.
	last := near.address.AsSlice()[near.address.BitLen()/8-1]
	if likely = map[byte]netip.Addr{1: near.address.Next(), 2: near.address.Prev()}[last]; len(neighbours) == 1 {
		likely = neighbours[0]
	}
	oneLink := !slices.ContainsFunc(ends, func(e end) bool { return e.port != near.port })
	// An Ethernet switch cannot be seen, and .1 is then often its router.
	direct := near.port.FarEnd().Err == nil && !near.port.FarEnd().Switch
	return likely, oneLink && len(neighbours) <= 1 && (direct || (near.port.Layer == probe.Ethernet && !isRouter(near.port.Host(), likely)))
}

func isRouter(host *probe.Host, address netip.Addr) bool {
	network, _ := host.Network()
	for _, route := range network.AllRoutes() {
		if route.Via == address {
			return true
		}
	}
	return false
}

// waitsForLink blocks the step on the earlier one that has to come first.
func waitsForLink(env steps.Env, result *steps.Result) bool {
	for _, host := range env.Hosts {
		switch ports := steps.Where(host.Ports(), func(port *probe.Port) bool { return mayUse(env, port) }); {
		case !slices.ContainsFunc(ports, (*probe.Port).Linked):
			result.WaitFor(steps.LinkType, "%s", text.OnHost(host.Name(), text.T("no port has a link yet")))
		case !slices.ContainsFunc(ports, carriesRDMA):
			result.WaitFor(steps.OpenSM, "%s", text.OnHost(host.Name(), text.T("no port is Active yet")))
		case len(addressedEnds(env, host)) == 0:
			result.WaitFor("ip", "%s has no address on this link yet; `%s` gives it one", host.Label(), env.Command("run", "ip", "--address", "auto"))
		default:
			continue
		}
		return true
	}
	return false
}
