package probetest

import (
	"encoding/binary"
	"slices"
	"testing"
)

// The states of a Node's subnet manager.
const (
	NoManager = iota
	SilentManager
	StandbyManager
	MasterManager
)

// Node is an adapter port or a switch that answers management packets.
type Node struct {
	GUID        uint64
	Description string
	IsSwitch    bool
	Manager     int
	LID         uint16
	Mute        bool
	Speeds      byte
	cables      map[int]cableEnd
}

type cableEnd struct {
	to   *Node
	port int
}

// SwitchPorts is the size of every switch.
const SwitchPorts = 8

// Cable joins two ports.
func Cable(a *Node, aPort int, b *Node, bPort int) {
	for _, node := range []*Node{a, b} {
		if node.cables == nil {
			node.cables = map[int]cableEnd{}
		}
	}
	a.cables[aPort], b.cables[bPort] = cableEnd{b, bPort}, cableEnd{a, aPort}
}

// Umad answers as the device of this node would. Packets by LID reach the nodes in routed.
func (n *Node) Umad(t *testing.T, routed ...*Node) func([]byte) []byte {
	return func(message []byte) []byte {
		reply := slices.Clone(message)
		packet := reply[64:]
		if packet[3] != 1 {
			t.Errorf("method %#x was sent, and only Get changes nothing", packet[3])
		}
		at := cableEnd{n, 1}
		if packet[1] == 0x81 {
			for _, hop := range packet[129:][:packet[7]] {
				if at.to != nil {
					at = at.to.cables[int(hop)]
				}
			}
		} else {
			at.to = nil
			for _, node := range routed {
				if node.LID == binary.BigEndian.Uint16(message[28:]) {
					at.to = node
				}
			}
		}
		if at.to == nil || at.to.Mute || !at.to.fill(packet, at.port) {
			const timedOut = 110
			binary.NativeEndian.PutUint32(reply[4:], timedOut)
		}
		return reply
	}
}

func (n *Node) fill(packet []byte, entered int) (answered bool) {
	data, port := packet[64:128], int(binary.BigEndian.Uint32(packet[20:]))
	switch binary.BigEndian.Uint16(packet[16:]) {
	case 0x10:
		copy(data, n.Description)
	case 0x11:
		data[2], data[3], data[36] = 1, 2, byte(entered)
		if n.IsSwitch {
			data[2], data[3] = 2, SwitchPorts
		}
		for _, offset := range []int{4, 12, 20} {
			binary.BigEndian.PutUint64(data[offset:], n.GUID)
		}
	case 0x15:
		copy(data, "m-secret\xfe\x80")
		data[22], data[29], data[30], data[31], data[32], data[35] = 0x40, 0x3, 0x3, 0x2, 0x71, 0x47
		data[62], data[63] = n.Speeds<<4|n.Speeds, n.Speeds
		if n.Manager != NoManager && (port == 0 || !n.IsSwitch) {
			data[23] = 0x2
		}
		if n.cables[port].to != nil {
			data[32]++
		}
	case 0x20:
		binary.BigEndian.PutUint64(data, n.GUID)
		copy(data[8:], "s-secret")
		data[20] = 5<<4 | byte(n.Manager)
		return n.Manager >= StandbyManager
	}
	return true
}

// OurNode is the first port of ConnectX3.
func OurNode() *Node { return &Node{GUID: 0x0002c90300abcde1, Speeds: 0x1} }

// Chain cables switches in a row behind our port, and returns the last.
func Chain(us *Node, length int) *Node {
	last, port := us, 1
	for i := range length {
		next := &Node{GUID: uint64(0x100 + i), IsSwitch: true}
		Cable(last, port, next, 1)
		last, port = next, 2
	}
	return last
}
