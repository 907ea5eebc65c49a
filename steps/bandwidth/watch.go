package bandwidth

import (
	"fmt"
	"maps"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
)

var dataCounters = []string{"port_xmit_data", "port_rcv_data"}

type reading struct {
	counters, retransmissions probe.Counters
	sent                      uint64
	sentRead                  bool
}

func readPort(port *probe.Port) reading {
	r := reading{counters: port.Counters(append(dataCounters[:2:2], probe.ErrorCounters...)...), retransmissions: port.Retransmissions()}
	r.sent, r.sentRead = port.SentBytes()
	return r
}

// watch holds each port's counters from before the trial that is running.
type watch map[*probe.Port]reading

func newWatch(trials []trial) watch {
	w := watch{}
	for _, t := range trials {
		for _, port := range t.ends() {
			if _, read := w[port]; !read {
				w[port] = readPort(port)
			}
		}
	}
	return w
}

// lap is what the ports saw of one trial.
type lap struct {
	// bytes passed the client's port, either way. counted is false where that could not be read.
	bytes   float64
	counted bool
	errors  map[*probe.Port]probe.Counters
	// retransmissions adds up the rise at both ends.
	retransmissions probe.Counters
	// dropped is a port whose link went down.
	dropped *probe.Port
}

func (w watch) lap(t trial) lap {
	l := lap{errors: map[*probe.Port]probe.Counters{}, retransmissions: probe.Counters{}}
	for _, port := range t.ends() {
		before, now := w[port], readPort(port)
		w[port] = now
		risen := now.counters.Since(before.counters)
		for name, rise := range now.retransmissions.Since(before.retransmissions) {
			l.retransmissions[name] += rise
		}
		if l.dropped == nil && (risen["link_downed"] > 0 || port.Again().Unlinked()) {
			l.dropped = port
		}
		if port == t.from {
			// These count words of four bytes, and old 32-bit ones stick at their maximum.
			_, read := now.counters[dataCounters[0]]
			l.bytes = 4 * float64(risen[dataCounters[0]]+risen[dataCounters[1]])
			l.counted = read && !slices.ContainsFunc(dataCounters, now.counters.Full)
			if t.overIP && t.name != "rping" && port.Layer == probe.Ethernet { // those counters see only RoCE
				l.bytes, l.counted = float64(now.sent-before.sent), now.sentRead && before.sentRead
			}
		}
		for _, name := range dataCounters {
			delete(risen, name)
		}
		l.errors[port] = risen
	}
	return l
}

// losses lists the retransmission counters that rose, as "packet_seq_err +310". They say nothing of a test over IP.
func (l lap) losses(t trial) string {
	if t.overIP && t.name != "rping" {
		return ""
	}
	var rises []string
	for _, name := range slices.Sorted(maps.Keys(l.retransmissions)) {
		rises = append(rises, fmt.Sprintf("%s +%d", name, l.retransmissions[name]))
	}
	return text.Series(rises)
}
