package bandwidth

import (
	"cmp"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"time"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
)

// trial is one run of a tool between two ports.
type trial struct {
	test
	asked settings
	// advised writes a command of ibwizard for advice.
	advised func(words ...string) string
	// from is the client's port. to is the server's; it is nil on a host that --connect names.
	from, to *probe.Port
	// variant tells the runs of one test apart, and settings what sets this one off from the default.
	variant, settings string
	bytes             int64
	// overIP trials need the interfaces up. bulk ones move enough data to be judged against the link.
	overIP, bulk, sweep, bothWays bool
	// alongside are the runs over the ports' twins, which take place at the same time. lane numbers them from 1.
	alongside []trial
	lane      int
}

// limit ends a tool that hangs, as after a pulled cable.
func (t trial) limit() time.Duration {
	if t.sweep {
		return 5 * time.Minute
	}
	return time.Duration(t.asked.seconds)*time.Second + 40*time.Second
}

func (t trial) serverLimit() time.Duration {
	if t.to == nil {
		return t.limit() + exec.ManualServerLimit
	}
	return t.limit() + time.Minute
}

func (t trial) ends() []*probe.Port {
	if t.to == nil {
		return []*probe.Port{t.from}
	}
	ports := []*probe.Port{t.from, t.to}
	for _, other := range t.alongside {
		ports = append(ports, steps.Where(other.ends(), func(port *probe.Port) bool { return !slices.Contains(ports, port) })...)
	}
	return ports
}

func (t trial) far() steps.End {
	if t.to == nil {
		return steps.End{Host: t.asked.connect}
	}
	return endAt(t.to)
}

// tcpPort is the tool's own port, or the next on which nothing listens.
func (t trial) tcpPort(usual int) int {
	if given := t.asked.tcpPort; given != 0 {
		return given + t.lane
	}
	const lanesApart = 10
	return t.freePortAfter(usual + lanesApart*t.lane - 1)
}

// freePortAfter is the next on which nothing listens at the server's end.
func (t trial) freePortAfter(port int) int {
	const firstUnprivileged = 1024
	for {
		if port++; port > math.MaxUint16 {
			port = firstUnprivileged
		}
		if t.to == nil || !t.to.Host().Listening(port) {
			return port
		}
	}
}

// sharedAddresses finds an address of each end in one subnet, on the ports' own interfaces where possible.
func (t trial) sharedAddresses() (near, far netip.Addr, found bool) {
	if t.to == nil || t.to.Host() == t.from.Host() {
		return near, far, false
	}
	for _, a := range t.from.Addresses() {
		for _, b := range t.to.Addresses() {
			if a.Overlaps(b) && a.Addr() != b.Addr() {
				return a.Addr(), b.Addr(), true
			}
		}
	}
	return near, far, false
}

func isUp(port *probe.Port) bool { return port.Link() != nil && port.Link().Up }

func linkLocal(port *probe.Port) (netip.Addr, bool) {
	if link := port.Link(); link != nil {
		for _, address := range link.Addresses {
			if ip := address.Prefix.Addr(); ip.Is6() && ip.IsLinkLocalUnicast() && !address.Tentative {
				return ip, true
			}
		}
	}
	return netip.Addr{}, false
}

// target is the far end's address as seen through a port. Between two ordinary addresses of one host traffic
// would go over lo; a link-local address belongs to its interface, so that crosses the cable.
func (t trial) target(through *probe.Port) string {
	if t.to == nil {
		return t.asked.connect
	}
	if _, far, found := t.sharedAddresses(); found {
		return far.String()
	}
	address, _ := linkLocal(t.to)
	return address.WithZone(through.Netdev).String()
}

// meetingPoint is where the client finds the server for the TCP handshake that precedes RDMA.
func (t trial) meetingPoint() string {
	if t.to == nil {
		return t.asked.connect
	}
	if t.to.Host() == t.from.Host() {
		return "127.0.0.1"
	}
	if _, far, found := t.sharedAddresses(); found && far.Is4() && isUp(t.from) && isUp(t.to) {
		return far.String()
	}
	// The peer's own SSH connection shows an address of each host.
	for _, connection := range t.to.Host().Connections() {
		if t.to.ID.Host != "" {
			return connection.Server.Addr().String()
		}
	}
	for _, connection := range t.from.Host().Connections() {
		return connection.Client.Addr().String()
	}
	return cmp.Or(t.to.ID.Host, t.to.Host().Hostname())
}

// command runs a tool on its CPUs, and with its output unbuffered: perftest does not flush into a pipe.
func (t trial) command(port *probe.Port, argv ...string) exec.Command {
	if port != nil {
		host := port.Host()
		if host.Has("stdbuf") {
			argv = append([]string{"stdbuf", "-oL"}, argv...)
		}
		if cpus := t.asked.cpus.cpusFor(port); cpus != "" {
			argv = append([]string{"taskset", "-c", cpus}, argv...)
		}
	}
	return exec.Run(argv...).Within(t.limit())
}

func (t trial) pair(server, client []string) exec.Pair {
	pair := exec.Pair{
		Server: exec.End{Host: t.far().Host, Command: t.command(t.to, server...).Within(t.serverLimit())},
		Client: exec.End{Host: t.from.ID.Host, Command: t.command(t.from, client...)},
		Manual: t.to == nil,
	}
	return pair
}

func itoa[T ~int | ~int64 | ~uint16](number T) string { return strconv.FormatInt(int64(number), 10) }
