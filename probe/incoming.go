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
func (h *Host) Incoming() []Connection {
	network, _ := h.Network()
	sockets := h.Sockets()
	listeners := slices.DeleteFunc(slices.Clone(sockets), func(s exec.Socket) bool { return !s.Listening })
	var incoming []Connection
	for _, socket := range sockets {
		fromOutside := socket.Established && !socket.Remote.Addr().IsLoopback() && network.Owner(socket.Remote.Addr()) == ""
		if fromOutside && accepted(socket, listeners) {
			incoming = append(incoming, Connection{Client: socket.Remote, Server: socket.Local})
		}
	}
	return append(incoming, h.moshSessions()...)
}

// accepted tells a connection that came in from one that this host made.
func accepted(socket exec.Socket, listeners []exec.Socket) bool {
	// A server for one client stops listening. Then only the ports tell, since a client's comes from the upper half.
	const firstClientPort = 32768
	if socket.Local.Port() < firstClientPort && socket.Remote.Port() >= firstClientPort {
		return true
	}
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

// DefaultRoutes lists those in use, for IPv4 and IPv6: the main table's, unless one with a link has a lower metric.
func (h *Host) DefaultRoutes() []exec.Route {
	network, _ := h.Network()
	all := slices.DeleteFunc(network.AllRoutes(), func(r exec.Route) bool { return r.To.Bits() != 0 || r.Table != 0 })
	return slices.DeleteFunc(slices.Clone(all), func(route exec.Route) bool {
		return slices.ContainsFunc(all, func(other exec.Route) bool {
			return other.To == route.To && other.Metric < route.Metric && !h.Dark(other.Link)
		})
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
