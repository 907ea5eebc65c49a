package probe

import (
	"net/netip"
	"path"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
)

// Incoming lists the connections that other machines hold into this host, whichever program serves them.
// Those of a bandwidth test are left out.
func (h *Host) Incoming() []Connection {
	network, _ := h.Network()
	sockets := h.Sockets()
	listeners := slices.DeleteFunc(slices.Clone(sockets), func(s exec.Socket) bool { return !s.Listening })
	var incoming []Connection
	for _, socket := range sockets {
		fromOutside := socket.Established && !socket.Remote.Addr().IsLoopback() && network.Owner(socket.Remote.Addr()) == ""
		if fromOutside && accepted(socket, listeners) && !h.socketsOf("iperf3")[socket.Inode] && !h.socketsOf("qperf")[socket.Inode] {
			incoming = append(incoming, Connection{Client: socket.Remote, Server: socket.Local})
		}
	}
	return append(incoming, h.moshSessions()...)
}

// accepted tells a connection that came in from one that this host made.
func accepted(socket exec.Socket, listeners []exec.Socket) bool {
	return slices.ContainsFunc(listeners, func(listener exec.Socket) bool {
		at := listener.Local
		return at == socket.Local || (at.Addr().IsUnspecified() && at.Port() == socket.Local.Port())
	})
}

// moshSessions goes by the login that started each server, since mosh's UDP socket names no client.
func (h *Host) moshSessions() []Connection {
	servers, _ := h.Processes("mosh-server")
	var sessions []Connection
	for _, server := range servers {
		environment, _ := h.Text(path.Join("/proc", strconv.Itoa(server.PID), "environ"))
		for setting := range strings.SplitSeq(environment, "\x00") {
			if value, found := strings.CutPrefix(setting, "SSH_CONNECTION="); found {
				if login, ok := ParseSSHConnection(value); ok {
					sessions = append(sessions, login)
				}
			}
		}
	}
	return sessions
}

// socketsOf has the inodes of the sockets that the processes of one name hold.
func (h *Host) socketsOf(program string) map[string]bool {
	return Fact(h, path.Join("sockets", program), func() map[string]bool {
		inodes := map[string]bool{}
		processes, _ := h.Processes(program)
		for _, process := range processes {
			for _, descriptor := range h.Glob(path.Join("/proc", strconv.Itoa(process.PID), "fd/*")) {
				target, _ := h.Link(descriptor)
				if inode, found := strings.CutPrefix(target, "socket:["); found {
					inodes[strings.TrimSuffix(inode, "]")] = true
				}
			}
		}
		return inodes
	})
}

// DefaultRoutes lists those in use, for IPv4 and IPv6: the ones of the main table with the lowest metric.
func (h *Host) DefaultRoutes() []exec.Route {
	network, _ := h.Network()
	all := slices.DeleteFunc(network.AllRoutes(), func(route exec.Route) bool { return route.To.Bits() != 0 || route.Table != 0 })
	return slices.DeleteFunc(slices.Clone(all), func(route exec.Route) bool {
		return slices.ContainsFunc(all, func(other exec.Route) bool { return other.To == route.To && other.Metric < route.Metric })
	})
}

// InTouchWith reports that this run, a connection into the host or its cluster has an end in a network.
func (h *Host) InTouchWith(network netip.Prefix) bool {
	var ends []netip.Addr
	for _, connection := range slices.Concat(h.Connections(), h.Incoming()) {
		ends = append(ends, connection.Client.Addr(), connection.Server.Addr())
	}
	for _, link := range h.ClusterLinks() {
		ends = append(ends, link.Addresses...)
	}
	return slices.ContainsFunc(ends, network.Contains)
}
