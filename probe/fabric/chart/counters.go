package chart

// CounterNames are the counters whose rise means a bad cable or module, as sysfs names them. Congestion moves none of them.
var CounterNames = [...]string{"symbol_error", "port_rcv_errors", "link_error_recovery", "link_downed", "local_link_integrity_errors"}

// LinkDowned is the index of the counter that every replug and reboot moves.
const LinkDowned = 3

// Counters has a value for each of CounterNames.
type Counters [len(CounterNames)]uint16

// Ceilings are the values at which the counters stop.
var Ceilings = Counters{0xffff, 0xffff, 0xff, 0xff, 0xf}

// Zero is true for counters that were not read, too.
func (c *Counters) Zero() bool { return c == nil || *c == Counters{} }

// Since is the rise. A counter that somebody has cleared meanwhile shows none.
func (c Counters) Since(before Counters) (risen Counters) {
	for i := range c {
		risen[i] = max(c[i], before[i]) - before[i]
	}
	return risen
}
