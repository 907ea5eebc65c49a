package local

import (
	"net"
	"net/netip"
)

// readSource has the kernel choose the address from which it would reach another. Connecting a UDP socket sends nothing.
func readSource(address string) (string, error) {
	const anyPort = 9
	target, err := netip.ParseAddr(address)
	if err != nil {
		return "", err
	}
	socket, err := net.DialUDP("udp", nil, net.UDPAddrFromAddrPort(netip.AddrPortFrom(target, anyPort)))
	if err != nil {
		return "", err
	}
	defer socket.Close()
	own, err := netip.ParseAddrPort(socket.LocalAddr().String())
	return own.Addr().WithZone("").String(), err
}
