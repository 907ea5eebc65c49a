package probe

import "strconv"

// ErrorCounters are those whose rise means a bad cable or module.
var ErrorCounters = []string{"symbol_error", "port_rcv_errors", "link_error_recovery", "link_downed", "local_link_integrity_errors"}

// Counters maps a counter's name to its total. One that cannot be read is left out.
type Counters map[string]uint64

// Counters reads the named counters now.
func (p *Port) Counters(names ...string) Counters {
	counters := Counters{}
	for _, name := range names {
		if total, err := strconv.ParseUint(p.Host().Live().Value(p.dir, "counters", name), 10, 64); err == nil {
			counters[name] = total
		}
	}
	return counters
}

// Since returns the counters that have risen, with their rise.
func (c Counters) Since(before Counters) Counters {
	risen := Counters{}
	for name, total := range c {
		if old, read := before[name]; read && total > old {
			risen[name] = total - old
		}
	}
	return risen
}
