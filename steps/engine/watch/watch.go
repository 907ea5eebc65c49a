// Package watch turns readings of the ports' counters into rates, rises and changes of state. It starts no tool.
package watch

import (
	"maps"
	"slices"
	"time"

	"ibwizard/probe"
	"ibwizard/steps"
)

const (
	// slowInterval is for what costs more to read than the traffic: errors, users, temperature, and new ports.
	slowInterval = 5 * time.Second
	keptRates    = 400
	keptChanges  = 100
)

// Port is what has been seen of one port since the watch began.
type Port struct {
	ID             probe.PortID
	Model, Netdev  string
	State          string
	Linked         bool
	Rate           probe.Rate
	Sent, Received Direction
	// Errors and Retransmissions hold the counters that have risen.
	Errors, Retransmissions probe.Counters
	Changes                 []Change
	// Celsius is 0 without a sensor.
	Celsius float64
	Users   []probe.RDMAUser
}

// Direction is the traffic one way.
type Direction struct {
	// Gbps has a rate for each interval, the newest last.
	Gbps             []float64
	PacketsPerSecond float64
	// Bytes and Packets have passed in Seconds. Counted is false while the counters cannot be read.
	Bytes, Packets uint64
	Seconds        float64
	Counted        bool
}

// Now is the newest rate, in Gb/s.
func (d Direction) Now() float64 {
	if len(d.Gbps) == 0 {
		return 0
	}
	return d.Gbps[len(d.Gbps)-1]
}

// Mean is the rate over the whole watch, in Gb/s.
func (d Direction) Mean() float64 { return gbps(d.Bytes, d.Seconds) }

func gbps(bytes uint64, seconds float64) float64 {
	if seconds <= 0 {
		return 0
	}
	return float64(bytes) * 8 / 1e9 / seconds
}

// add takes a counter that has fallen for one that was cleared, and leaves that interval out.
func (d *Direction) add(before, now probe.Flow, seconds float64) {
	var rate float64
	d.Counted, d.PacketsPerSecond = now.Counted, 0
	if before.Counted && now.Counted && now.Bytes >= before.Bytes && seconds > 0 {
		bytes, packets := now.Bytes-before.Bytes, now.Packets-min(now.Packets, before.Packets)
		d.Bytes, d.Packets, d.Seconds = d.Bytes+bytes, d.Packets+packets, d.Seconds+seconds
		rate, d.PacketsPerSecond = gbps(bytes, seconds), float64(packets)/seconds
	}
	d.Gbps = append(slices.Clip(d.Gbps[max(0, len(d.Gbps)-keptRates):]), rate)
}

// Change is a port's entry into a state.
type Change struct {
	Time  time.Time
	State string
}

// Monitor follows some ports. It does one reading at a time.
type Monitor struct {
	look     func() []*probe.Port
	tracks   []*track
	lookedAt time.Time
}

type track struct {
	Port
	port                    *probe.Port
	at                      time.Time
	sent, received          probe.Flow
	errors, retransmissions probe.Counters
}

// New makes a monitor of the ports that each new look finds.
func New(look func() []*probe.Port) *Monitor { return &Monitor{look: look} }

// Read takes a reading. The first one has no rates yet.
func (m *Monitor) Read() []Port {
	changed := slices.ContainsFunc(m.tracks, func(t *track) bool { return t.port != nil && t.port.HasChanged() })
	return m.read(changed || time.Since(m.lookedAt) >= slowInterval)
}

// ReadAll is Read, with the slow counters too.
func (m *Monitor) ReadAll() []Port { return m.read(true) }

func (m *Monitor) read(all bool) []Port {
	if all {
		m.lookAgain()
	}
	ports := make([]Port, len(m.tracks))
	for i, t := range m.tracks {
		t.readTraffic()
		ports[i] = t.Port
	}
	return ports
}

func (m *Monitor) lookAgain() {
	m.lookedAt = time.Now()
	ports := m.look()
	for _, port := range ports {
		if !slices.ContainsFunc(m.tracks, func(t *track) bool { return t.ID == port.ID }) {
			m.tracks = append(m.tracks, &track{Port: Port{ID: port.ID, State: steps.PortState(port)}})
		}
	}
	for _, t := range m.tracks {
		t.port = steps.First(ports, func(port *probe.Port) bool { return port.ID == t.ID })
		t.readState()
	}
}

func (t *track) readState() {
	port := t.port
	if port == nil { // its card or its host has gone
		port = &probe.Port{}
	}
	if state := steps.PortState(port); state != t.State {
		t.State, t.Changes = state, append(slices.Clip(t.Changes[max(0, len(t.Changes)-keptChanges):]), Change{time.Now(), state})
	}
	if t.Linked, t.Rate, t.Netdev, t.Users = port.Linked(), port.Rate, port.Netdev, nil; t.port == nil {
		return
	}
	temperature, _ := port.Card.Temperature()
	t.Model, t.Celsius, t.Users = port.Card.Model.Name, temperature.Now, port.RDMAUsers()
	errors, retransmissions := port.Counters(slices.Concat(probe.ErrorCounters, probe.DropCounters)...), port.Retransmissions()
	t.Errors, t.Retransmissions = sum(t.Errors, errors.Since(t.errors)), sum(t.Retransmissions, retransmissions.Since(t.retransmissions))
	t.errors, t.retransmissions = errors, retransmissions
}

// sum makes a new map, since earlier readings still hold the old one.
func sum(total, rise probe.Counters) probe.Counters {
	summed := probe.Counters{}
	maps.Copy(summed, total)
	for name, more := range rise {
		summed[name] += more
	}
	return summed
}

func (t *track) readTraffic() {
	var sent, received probe.Flow
	at := t.at
	if t.port != nil {
		at = t.port.Host().Now()
		sent, received = t.port.Traffic()
	}
	if !t.at.IsZero() {
		t.Sent.add(t.sent, sent, at.Sub(t.at).Seconds())
		t.Received.add(t.received, received, at.Sub(t.at).Seconds())
	}
	t.Sent.Counted, t.Received.Counted = sent.Counted, received.Counted
	t.sent, t.received, t.at = sent, received, at
}
