package probe

import (
	"encoding/binary"
	"fmt"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
)

// packetTopic is what a management packet asks: from which port, of which node, for which attribute.
func packetTopic(request exec.Request) (string, bool) {
	if request.Exchange == nil || len(request.Exchange.Message) < UmadHeaderSize+packetSize {
		return "", false
	}
	message := request.Exchange.Message
	packet := message[UmadHeaderSize:]
	var to route
	switch class, hops := packet[1], int(packet[7]); {
	case class == classLIDRouted:
		to.lid = binary.BigEndian.Uint16(message[28:])
	case class == classDirected && PacketPathOffset+1+hops <= packetSize:
		to.hops = packet[PacketPathOffset+1:][:hops]
	default:
		return "", false
	}
	method, attribute, modifier := packet[3], packet[16:18], packet[20:24]
	return fmt.Sprint(request.Subject, to, method, attribute, modifier), true
}

// answerPacket gives the recorded reply the transaction id of the new question, as a node would.
func answerPacket(asked exec.Request, recorded []bundle.Reading) (exec.Response, bool) {
	// The kernel keeps the upper half of the id for itself.
	const idStart, idEnd = UmadHeaderSize + 12, UmadHeaderSize + 16
	if len(recorded) == 0 {
		return exec.Response{}, false
	}
	response := recorded[0].Response
	if len(response.Data) >= idEnd {
		response.Data = slices.Clone(response.Data)
		copy(response.Data[idStart:], asked.Exchange.Message[idStart:idEnd])
	}
	return response, true
}
