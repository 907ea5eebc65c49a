package probe

import (
	"net/netip"
	"strconv"
	"strings"
)

// Connection is an SSH connection to a host.
type Connection struct{ Client, Server netip.AddrPort }

// ParseSSHConnection reads the value of SSH_CONNECTION.
func ParseSSHConnection(value string) (Connection, bool) {
	words := strings.Fields(value)
	if len(words) != 4 {
		return Connection{}, false
	}
	end := func(address, port string) netip.AddrPort {
		ip, _ := netip.ParseAddr(address)
		number, _ := strconv.ParseUint(port, 10, 16)
		return netip.AddrPortFrom(ip.WithZone("").Unmap(), uint16(number))
	}
	connection := Connection{end(words[0], words[1]), end(words[2], words[3])}
	return connection, connection.Client.IsValid() && connection.Server.IsValid()
}

// inheritedConnection walks up the process tree, since sudo clears the variable.
func (h *Host) inheritedConnection() (connection Connection, multiplexed bool) {
	self, _ := h.Self()
	for pid, depth := self.PID, 0; pid > 1 && depth < 64; depth++ {
		dir := "/proc/" + strconv.Itoa(pid)
		environment, _ := h.Text(dir + "/environ")
		for setting := range strings.SplitSeq(environment, "\x00") {
			name, value, _ := strings.Cut(setting, "=")
			multiplexed = multiplexed || name == "TMUX" || name == "STY" || name == "ZELLIJ"
			if parsed, ok := ParseSSHConnection(value); ok && name == "SSH_CONNECTION" && !connection.Client.IsValid() {
				connection = parsed
			}
		}
		status, _ := h.Text(dir + "/status")
		pid, _ = strconv.Atoi(fields(status)["PPid"])
	}
	return connection, multiplexed
}

// Connections lists the SSH connections that may be carrying this run. In tmux or screen the inherited one
// can be stale, or one of several, so there every login counts.
func (h *Host) Connections() []Connection {
	const sshPort = 22
	inherited, multiplexed := h.inheritedConnection()
	if !multiplexed {
		if inherited.Client.IsValid() {
			return []Connection{inherited}
		}
		return nil
	}
	var logins []Connection
	for _, socket := range h.Sockets() {
		if port := socket.Local.Port(); socket.Established && (port == sshPort || port == inherited.Server.Port()) {
			logins = append(logins, Connection{Client: socket.Remote, Server: socket.Local})
		}
	}
	return logins
}

// Carriers names the interfaces that a connection between a local and a remote address depends on.
func (h *Host) Carriers(local, remote netip.Addr) []string {
	network, _ := h.Network()
	owner := network.Owner(local)
	if owner == "" {
		return nil
	}
	if route, err := h.RouteTo(remote.String()); err == nil && route != owner && !remote.IsLinkLocalUnicast() {
		return []string{owner, route}
	}
	return []string{owner}
}

// Dark reports an interface that is known to carry nothing: it is down, or has no link.
func (h *Host) Dark(name string) bool {
	network, _ := h.Network()
	link := network.Link(name)
	return link != nil && (!link.Up || h.Value(netClass, name, "carrier") == "0")
}
