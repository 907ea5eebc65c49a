package probe

import (
	"encoding/binary"
	"slices"
	"testing"
)

const (
	noManager = iota
	silentManager
	standbyManager
	masterManager
)

// testNode is an adapter port or a switch that answers management packets.
type testNode struct {
	guid        GUID
	description string
	isSwitch    bool
	manager     int
	lid         uint16
	mute        bool
	speeds      byte
	cables      map[int]testCable
}

type testCable struct {
	to   *testNode
	port int
}

const testSwitchPorts = 8

func cable(a *testNode, aPort int, b *testNode, bPort int) {
	for _, node := range []*testNode{a, b} {
		if node.cables == nil {
			node.cables = map[int]testCable{}
		}
	}
	a.cables[aPort], b.cables[bPort] = testCable{b, bPort}, testCable{a, aPort}
}

// umad answers as the device of this node would. Packets by LID reach the nodes in routed.
func (n *testNode) umad(t *testing.T, routed ...*testNode) func([]byte) []byte {
	return func(message []byte) []byte {
		reply := slices.Clone(message)
		packet := reply[64:]
		if packet[3] != 1 {
			t.Errorf("method %#x was sent, and only Get changes nothing", packet[3])
		}
		at := testCable{n, 1}
		if packet[1] == 0x81 {
			for _, hop := range packet[129:][:packet[7]] {
				if at.to != nil {
					at = at.to.cables[int(hop)]
				}
			}
		} else {
			at.to = nil
			for _, node := range routed {
				if node.lid == binary.BigEndian.Uint16(message[28:]) {
					at.to = node
				}
			}
		}
		if at.to == nil || at.to.mute || !at.to.fill(packet, at.port) {
			const timedOut = 110
			binary.NativeEndian.PutUint32(reply[4:], timedOut)
		}
		return reply
	}
}

func (n *testNode) fill(packet []byte, entered int) (answered bool) {
	data, port := packet[64:128], int(binary.BigEndian.Uint32(packet[20:]))
	switch binary.BigEndian.Uint16(packet[16:]) {
	case 0x10:
		copy(data, n.description)
	case 0x11:
		data[2], data[3], data[36] = 1, 2, byte(entered)
		if n.isSwitch {
			data[2], data[3] = 2, testSwitchPorts
		}
		for _, offset := range []int{4, 12, 20} {
			binary.BigEndian.PutUint64(data[offset:], uint64(n.guid))
		}
	case 0x15:
		copy(data, "m-secret\xfe\x80")
		data[22], data[29], data[32], data[62] = 0x40, 0x3, 0x71, n.speeds
		if n.manager != noManager && (port == 0 || !n.isSwitch) {
			data[23] = 0x2
		}
		if n.cables[port].to != nil {
			data[32]++
		}
	case 0x20:
		binary.BigEndian.PutUint64(data, uint64(n.guid))
		copy(data[8:], "s-secret")
		data[20] = 5<<4 | byte(n.manager)
		return n.manager >= standbyManager
	}
	return true
}
