package bandwidth

import (
	"math"

	"ibwizard/probe"
)

var dataCounters = []string{"port_xmit_data", "port_rcv_data"}

type reading struct {
	counters probe.Counters
	sent     uint64
	sentRead bool
}

func readPort(port *probe.Port) reading {
	r := reading{counters: port.Counters(append(dataCounters[:2:2], probe.ErrorCounters...)...)}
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
	// dropped is a port whose link went down.
	dropped *probe.Port
}

func (w watch) lap(t trial) lap {
	l := lap{errors: map[*probe.Port]probe.Counters{}}
	for _, port := range t.ends() {
		before, now := w[port], readPort(port)
		w[port] = now
		risen := now.counters.Since(before.counters)
		if l.dropped == nil && (risen["link_downed"] > 0 || port.Again().Unlinked()) {
			l.dropped = port
		}
		if port == t.from {
			// These count words of four bytes, and old 32-bit ones stick at their maximum.
			total, read := now.counters[dataCounters[0]]
			l.bytes, l.counted = 4*float64(risen[dataCounters[0]]+risen[dataCounters[1]]), read && total != math.MaxUint32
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
