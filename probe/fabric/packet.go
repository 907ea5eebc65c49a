package fabric

import (
	"encoding/binary"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// A subnet management packet is sent through /dev/infiniband/umadN, as sminfo and iblinkinfo send theirs.
// A message is a header, laid out in the kernel's ib_user_mad.h, and then a packet, laid out in ib_smi.h.
const (
	headerSize = 64
	packetSize = 256

	// Offsets in the header.
	headerStatus  = 4
	headerTimeout = 8
	headerRetries = 12
	headerQueue   = 20
	headerQKey    = 24
	headerLID     = 28

	// Offsets in the packet. The upper half of the transaction id, before packetID, is the kernel's.
	packetClass     = 1
	packetMethod    = 3
	packetStatus    = 4
	packetHopCount  = 7
	packetID        = 12
	packetAttribute = 16
	packetModifier  = 20
	packetRouteLIDs = 32
	packetData      = 64
	packetPath      = 128
)

const (
	registerAgent    = 0xc0281b04 // IB_USER_MAD_REGISTER_AGENT2
	registrationSize = 40
	classLIDRouted   = 0x01
	classCounters    = 0x04
	classDirected    = 0x81
	methodGet        = 0x01
	permissiveLID    = 0xffff
	directionBit     = 0x8000
	replyTimeout     = time.Second
	replyRetries     = 1
)

// ErrNoReply means that a packet timed out.
var ErrNoReply = text.Error("no reply")

// newGet makes a subnet management packet. Nothing but a Get is ever sent.
func newGet(to route, attribute uint16, modifier int) exec.Exchange {
	class, lid := byte(classDirected), uint16(permissiveLID)
	if to.lid != 0 {
		class, lid = classLIDRouted, to.lid
	}
	registration := make([]byte, registrationSize)
	registration[8], registration[9] = class, 1

	message := make([]byte, headerSize+packetSize)
	binary.NativeEndian.PutUint32(message[headerTimeout:], uint32(replyTimeout.Milliseconds()))
	binary.NativeEndian.PutUint32(message[headerRetries:], replyRetries)
	binary.BigEndian.PutUint16(message[headerLID:], lid)
	packet := message[headerSize:]
	copy(packet, []byte{1, class, 1, methodGet})
	binary.BigEndian.PutUint32(packet[packetID:], 1) // the kernel makes it unique
	binary.BigEndian.PutUint16(packet[packetAttribute:], attribute)
	binary.BigEndian.PutUint32(packet[packetModifier:], uint32(modifier))
	if class == classDirected {
		packet[packetHopCount] = byte(len(to.hops))
		binary.BigEndian.PutUint32(packet[packetRouteLIDs:], permissiveLID<<16|permissiveLID)
		copy(packet[packetPath+1:], to.hops)
	}
	return exec.Exchange{
		Ioctl: registerAgent, Argument: registration, Message: message, Timeout: (replyRetries + 3) * replyTimeout,
	}
}

// newCountersGet makes a packet for a node's performance agent, which has an address and listens on queue pair 1.
func newCountersGet(lid int, attribute uint16, port int) exec.Exchange {
	const generalQueue, generalQKey, registrationQueue, registrationClass = 1, 0x80010000, 4, 8
	e := newGet(route{lid: uint16(lid)}, attribute, 0)
	binary.NativeEndian.PutUint32(e.Argument[registrationQueue:], generalQueue)
	binary.BigEndian.PutUint32(e.Message[headerQueue:], generalQueue)
	binary.BigEndian.PutUint32(e.Message[headerQKey:], generalQKey)
	e.Argument[registrationClass], e.Message[headerSize+packetClass] = classCounters, classCounters
	e.Message[headerSize+packetData+selectedPort] = byte(port)
	return e
}

// parseReply returns the data of what a umad device gave back.
func parseReply(reply []byte) ([]byte, error) {
	_, data := replyParts(reply)
	if data == nil || binary.NativeEndian.Uint32(reply[headerStatus:]) != 0 {
		return nil, ErrNoReply
	}
	if status := binary.BigEndian.Uint16(reply[headerSize+packetStatus:]) &^ directionBit; status != 0 {
		return nil, text.Errorf("the query was refused with status %#x", status)
	}
	return data, nil
}

// replyParts finds the attribute and its data, whatever the status. The data is nil in a reply that is too short.
func replyParts(reply []byte) (attribute uint16, data []byte) {
	if len(reply) < headerSize+packetPath {
		return 0, nil
	}
	packet := reply[headerSize:]
	return binary.BigEndian.Uint16(packet[packetAttribute:]), packet[packetData:packetPath]
}
