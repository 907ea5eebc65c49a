package fabric

import (
	"encoding/binary"

	"ibwizard/exec/text"
)

// CableInfo is Mellanox's attribute for a cable's memory. The kernel's mlx4/port.c lays it out.
const (
	attrCableInfo = 0xff60
	cableAddress  = 0x50

	// Offsets in its data.
	cableOffset  = 2
	cableLength  = 6
	cablePayload = 16

	statusNoCable = 3
	// The card answers for itself, so a firmware that drops the question need not be waited for.
	cableTimeoutMilliseconds = 250
)

// ErrNoCable means that the card sees nothing in the port's cage.
var ErrNoCable = text.Error("no cable")

// CableBytes reads up to 48 bytes from the first page of the memory in the port's own cable. It needs no link.
func (p Port) CableBytes(offset, length int) ([]byte, error) {
	question := newGet(route{}, attrCableInfo, 0)
	binary.NativeEndian.PutUint32(question.Message[headerTimeout:], cableTimeoutMilliseconds)
	binary.NativeEndian.PutUint32(question.Message[headerRetries:], 0)
	asked := question.Message[headerSize+packetData:]
	asked[0] = cableAddress
	binary.BigEndian.PutUint16(asked[cableOffset:], uint16(offset))
	binary.BigEndian.PutUint16(asked[cableLength:], uint16(length))
	reply, err := p.Send(question)
	if err != nil {
		return nil, err
	}
	data, err := parseReply(reply)
	if err == nil {
		return data[cablePayload:][:min(length, len(data)-cablePayload)], nil
	}
	if _, whole := replyParts(reply); whole != nil && reply[headerSize+packetStatus]&^(directionBit>>8) == statusNoCable {
		return nil, ErrNoCable
	}
	return nil, err
}
