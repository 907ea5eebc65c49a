package bandwidth

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
)

const settingPaths = " PCI paths"

// twinPairs lists the further ways between the two physical ports of a pair. Where only one end has twins, they share the other.
func twinPairs(env steps.Env, first pair) []pair {
	working := func(port *probe.Port) []*probe.Port {
		// Naming one twin leaves the other out.
		return steps.Where(port.Twins(), func(twin *probe.Port) bool { return isActive(twin) && (env.Chosen(twin) || !env.Named(port)) })
	}
	if first.to == nil {
		return nil
	}
	senders, receivers := working(first.from), working(first.to)
	if len(senders) == 0 && len(first.from.Twins()) > 0 {
		return nil
	}
	var further []pair
	for i := range max(len(senders), len(receivers)) {
		next := pair{from: first.from, to: first.to}
		if i < len(senders) {
			next.from = senders[i]
		}
		if i < len(receivers) {
			next.to = receivers[i]
		}
		further = append(further, next)
	}
	return further
}

// withTwins makes one trial of all the ways where it measures bandwidth, since only their sum reaches the link's rate.
// Any other test runs on each way in turn.
func (t trial) withTwins(ways []pair) []trial {
	var others []trial
	for i, way := range ways {
		other := t
		other.from, other.to, other.lane = way.from, way.to, i+1
		others = append(others, other)
	}
	if len(others) == 0 || !t.bulk || t.sweep {
		return append([]trial{t}, others...)
	}
	t.alongside = others
	// These words are data, as the other settings are.
	if t.settings != "" {
		t.settings += ", "
	}
	t.settings += itoa(len(others)+1) + settingPaths
	return []trial{t}
}

// lanes are the trial's own run and those alongside it, each as a trial of its own.
func (t trial) lanes() []trial {
	alone := t
	alone.alongside = nil
	return append([]trial{alone}, t.alongside...)
}

func (t trial) op() exec.Op {
	if len(t.alongside) == 0 {
		return t.laneOp()
	}
	var all exec.Together
	for _, lane := range t.lanes() {
		all = append(all, lane.laneOp().(exec.Pair)) //nolint:forcetypeassert // every bulk test has a server
	}
	return all
}

// laneOp is the tool's run, with the way cleared through the firewalls.
func (t trial) laneOp() exec.Op {
	op := t.tool.op(t)
	if pair, isPair := op.(exec.Pair); isPair {
		return t.passage().clear(pair)
	}
	return op
}

// read adds up the lanes. If one has failed, it gives that one in place of the whole.
func (t trial) read(output exec.Output) (trial, exec.Output, []probe.Sample) {
	if len(t.alongside) == 0 {
		return t, output, t.tool.read(t, output.Text)
	}
	var sum probe.Sample
	part := &output
	for _, lane := range t.lanes() {
		samples := lane.tool.read(lane, part.Text)
		if len(samples) == 0 || part.Failed() != nil {
			return lane, *part, samples
		}
		sum.Bytes, sum.Gbps, part = samples[0].Bytes, sum.Gbps+samples[0].Gbps, part.Next
	}
	return t, output, []probe.Sample{sum}
}

// slotsLimit adds to a port's slot those of the twins that take part.
func (t trial) slotsLimit(port *probe.Port) limit {
	return slotsLimit(port, steps.Where(port.Twins(), func(twin *probe.Port) bool { return slices.Contains(t.ends(), twin) }))
}

func slotsLimit(port *probe.Port, twins []*probe.Port) limit {
	all := slotLimit(port)
	for _, twin := range twins {
		// Functions of one slot share it.
		if twin.PCIe().Slot != port.PCIe().Slot {
			all.gbps += slotLimit(twin).gbps
		}
	}
	return all
}
