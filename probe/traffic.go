package probe

import (
	"strconv"
	"strings"
)

// Flow is what has passed a port in one direction since its counters began.
type Flow struct {
	Bytes, Packets uint64
	// Counted is false where the bytes cannot be read, or an old card's counter is full.
	Counted bool
}

// Traffic reads both directions now. On Ethernet the port counts RoCE alone, and its interface the rest.
func (p *Port) Traffic() (sent, received Flow) {
	return p.flow("port_xmit_data", "port_xmit_packets", "tx_"), p.flow("port_rcv_data", "port_rcv_packets", "rx_")
}

func (p *Port) flow(data, packets, direction string) Flow {
	const bytesInWord = 4
	counters := p.Counters(data, packets)
	words, read := counters[data]
	flow := Flow{Bytes: words * bytesInWord, Packets: counters[packets], Counted: read && !counters.Full(data)}
	if p.Layer == Ethernet && p.Netdev != "" {
		statistic := func(name string) uint64 {
			number, _ := strconv.ParseUint(p.Host().Live().Value("/sys/class/net", p.Netdev, "statistics", direction+name), 10, 64)
			return number
		}
		flow.Bytes, flow.Packets = flow.Bytes+statistic("bytes"), flow.Packets+statistic("packets")
	}
	return flow
}

// HasChanged reads the port's state again, which is cheaper than a new look at the host.
func (p *Port) HasChanged() bool {
	return p.dir != "" && parseState(p.Host().Live().Value(p.dir, "state"), logicalStates) != p.State
}

func (u RDMAUser) String() string {
	if u.PID == 0 {
		return "[" + u.Name + "]"
	}
	return strings.TrimSpace(u.Name + " (" + strconv.Itoa(u.PID) + ")")
}
