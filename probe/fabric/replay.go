package fabric

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// Question is the same for all messages that ask one node for one attribute. It is false for any other message.
func Question(message []byte) (string, bool) {
	if len(message) < headerSize+packetSize {
		return "", false
	}
	packet := message[headerSize:]
	var to route
	switch class, hops := packet[packetClass], int(packet[packetHopCount]); {
	case class == classLIDRouted || class == classCounters:
		to.lid = binary.BigEndian.Uint16(message[headerLID:])
	case class == classDirected && packetPath+1+hops <= packetSize:
		to.hops = packet[packetPath+1:][:hops]
	default:
		return "", false
	}
	question := fmt.Sprint(to, packet[packetMethod], packet[packetAttribute:][:2], packet[packetModifier:][:4])
	if binary.BigEndian.Uint16(packet[packetAttribute:]) == attrCableInfo {
		question += fmt.Sprint(packet[packetData:][:cablePayload]) // which bytes are wanted
	}
	if packet[packetClass] == classCounters {
		question += fmt.Sprint(classCounters, packet[packetData+selectedPort])
	}
	return question, true
}

// ReplyTo gives an earlier reply the transaction id of a new message, which must be a Question.
func ReplyTo(message, earlier []byte) []byte {
	const idStart, idEnd = headerSize + packetID, headerSize + packetAttribute
	reply := slices.Clone(earlier)
	if len(reply) >= idEnd {
		copy(reply[idStart:], message[idStart:idEnd])
	}
	return reply
}
