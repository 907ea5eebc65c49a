package exec

import (
	"encoding/binary"
	"encoding/hex"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// Socket is one row of the kernel's TCP or UDP table.
type Socket struct {
	Local, Remote          netip.AddrPort
	Listening, Established bool
	// Inode is how /proc names it among the descriptors of a process.
	Inode string
}

// Sockets lists the TCP sockets, IPv4 and IPv6.
func (v View) Sockets() []Socket {
	v4, _ := v.Text("/proc/net/tcp")
	v6, _ := v.Text("/proc/net/tcp6") // absent without IPv6
	return ParseSockets(v4 + v6)
}

// UDPSockets lists the UDP sockets, IPv4 and IPv6.
func (v View) UDPSockets() []Socket {
	v4, _ := v.Text("/proc/net/udp")
	v6, _ := v.Text("/proc/net/udp6")
	return ParseSockets(v4 + v6)
}

// Listening reports whether something listens on a TCP port.
func (v View) Listening(port int) bool {
	return slices.ContainsFunc(v.Sockets(), func(s Socket) bool { return s.Listening && int(s.Local.Port()) == port })
}

// ParseSockets reads /proc/net/tcp, udp or their IPv6 forms.
func ParseSockets(table string) []Socket {
	const inodeColumn = 9
	var sockets []Socket
	for line := range strings.Lines(table) {
		fields := strings.Fields(line)
		if len(fields) < 4 {
			continue
		}
		local, remote := parseSocketAddress(fields[1]), parseSocketAddress(fields[2])
		socket := Socket{Local: local, Remote: remote, Listening: fields[3] == "0A", Established: fields[3] == "01"}
		if len(fields) > inodeColumn {
			socket.Inode = fields[inodeColumn]
		}
		if local.IsValid() && remote.IsValid() {
			sockets = append(sockets, socket)
		}
	}
	return sockets
}

// The kernel prints an address as 32-bit words in its own byte order.
func parseSocketAddress(field string) netip.AddrPort {
	addressHex, portHex, _ := strings.Cut(field, ":")
	raw, err := hex.DecodeString(addressHex)
	port, portErr := strconv.ParseUint(portHex, 16, 16)
	if err != nil || portErr != nil || len(raw)%4 != 0 {
		return netip.AddrPort{}
	}
	for word := range slices.Chunk(raw, 4) {
		binary.NativeEndian.PutUint32(word, binary.BigEndian.Uint32(word))
	}
	address, _ := netip.AddrFromSlice(raw)
	return netip.AddrPortFrom(address.Unmap(), uint16(port))
}
