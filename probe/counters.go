package probe

import "strconv"

// ErrorCounters are those whose rise means a bad cable or module.
var ErrorCounters = []string{"symbol_error", "port_rcv_errors", "link_error_recovery", "link_downed", "local_link_integrity_errors"}

// DropCounters count packets that were lost for another reason than this port's cable.
var DropCounters = []string{
	"excessive_buffer_overrun_errors", "port_rcv_remote_physical_errors", "port_xmit_discards",
	"port_rcv_constraint_errors", "port_xmit_constraint_errors",
}

// counterBits has the widths in the PortCounters attribute. Most cards count data in 64 bits instead.
var counterBits = map[string]int{
	"local_link_integrity_errors": 4, "excessive_buffer_overrun_errors": 4,
	"link_error_recovery": 8, "link_downed": 8, "port_rcv_constraint_errors": 8, "port_xmit_constraint_errors": 8,
	"symbol_error": 16, "port_rcv_errors": 16, "port_rcv_remote_physical_errors": 16, "port_xmit_discards": 16,
	"port_xmit_data": 32, "port_rcv_data": 32,
}

// retransmissionCounters rise when a packet of a reliable connection is lost, at its sender or at its receiver.
var retransmissionCounters = map[Family][]string{
	Mlx4: {"sq_num_oos", "rq_num_oos"},
	Mlx5: {"local_ack_timeout_err", "packet_seq_err", "implied_nak_seq_err", "roce_adp_retrans", "out_of_sequence"},
}

// Counters maps a counter's name to its total. One that cannot be read is left out.
type Counters map[string]uint64

// Counters reads the named counters now.
func (p *Port) Counters(names ...string) Counters { return p.readCounters("counters", names) }

// Retransmissions reads RoCE's counters of lost packets now. An InfiniBand port has none.
func (p *Port) Retransmissions() Counters {
	if p.Layer != Ethernet {
		return nil
	}
	return p.readCounters("hw_counters", retransmissionCounters[p.Card.Model.Family])
}

func (p *Port) readCounters(folder string, names []string) Counters {
	counters := Counters{}
	for _, name := range names {
		if total, err := strconv.ParseUint(p.Host().Live().Value(p.dir, folder, name), 10, 64); err == nil {
			counters[name] = total
		}
	}
	return counters
}

// Full reports a counter that has reached its ceiling. It stays there, and does not wrap.
func (c Counters) Full(name string) bool {
	bits, bounded := counterBits[name]
	return bounded && c[name] == 1<<bits-1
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
