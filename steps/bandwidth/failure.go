package bandwidth

import (
	"errors"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/reach"
)

// findingMaker starts a finding about both ends of a trial.
type findingMaker func(kind *steps.Kind, format string, args ...any) steps.Finding

func (t trial) failure(output exec.Output, samples []probe.Sample, seen lap, crossed *bool) (steps.Finding, bool) {
	printed, on := output.Text, func(kind *steps.Kind, format string, args ...any) steps.Finding {
		return kind.OnPort(t.from, format, args...).Also(t.ends()...)
	}
	if output.Server != nil {
		printed += "\n" + output.Server.Text
	}
	known, line := probe.ParseTestFailure(printed)
	// ping exits 1 when it has lost a packet, and rping's exit code means little.
	clean := output.Failed() == nil || (output.Err == nil && !output.TimedOut && (t.name == "ping" || t.name == "rping"))
	// perftest that fails only while it tidies up has measured all the same.
	clean = clean || (known == "" && output.Err == nil && strings.Contains(output.Text, "Couldn't destroy"))
	switch explained, isKnown := t.explain(known); {
	case seen.dropped != nil:
		return on(linkLost, "the link of %s went down during %s", seen.dropped.Label(), t.title()).
			Saw("it is %s now", steps.PortState(seen.dropped.Again())), true
	case len(samples) > 0 && clean && crossed != nil && !*crossed:
		return on(offCable, "%s gave a result, but its traffic did not pass %s", t.title(), t.from.Label()).
			Saw("the port counted %.0f bytes", seen.bytes), true
	case len(samples) > 0 && clean:
		return steps.Finding{}, false
	case errors.Is(output.Failed(), exec.ErrNotOpened):
		return blame(on, t.passage().barriers).Saw("%v", output.Failed()), true
	case known == probe.CannotRegister:
		finding := on(memlockLow, "%s could not pin its buffers", t.title()).Saw("%s", line)
		if bytes, limited := t.from.Host().MemoryLockLimit(); limited {
			finding = finding.Saw("the locked-memory limit is %s", text.Size(bytes))
		}
		return finding, true
	case isKnown:
		finding := on(testFailed, "%s failed: %s", t.title(), explained.cause).Saw("%s", line).Do("%s", explained.fix)
		if lost := seen.losses(t); lost != "" {
			finding = finding.Saw("retransmissions meanwhile: %s", lost)
		}
		return finding, true
	case known == probe.CannotConnect || errors.Is(output.Failed(), exec.ErrNoGreeting) || t.passage().isShut():
		return t.blocked(on, line), true
	case t.name == "ping" || t.name == "ibping":
		return t.unanswered(on, output.LastLine()), true
	}
	err := output.Failed()
	if output.Server != nil && output.Text == "" && output.Server.Failed() != nil {
		err = text.Errorf("the server: %w", output.Server.Failed())
	}
	if err == nil {
		err = text.Error("it printed no result")
	}
	return on(testFailed, "%s failed: %v", t.title(), err), true
}

func (t trial) blocked(on findingMaker, line string) steps.Finding {
	pair, _ := t.tool.op(t).(exec.Pair)
	finding := on(portBlocked, "the client cannot reach TCP port %d on the server's host", pair.Port)
	if line == "" {
		line = text.T("the client printed nothing, as when a firewall drops its packets")
	}
	passage := t.passage()
	if standing := passage.standing(); len(standing) > 0 {
		return passage.withUnread(blame(on, standing).Saw("%s", line))
	}
	if pair.Manual {
		return finding.Saw("%s", line).
			Do("Start exactly the printed command on %s (iperf 2 and iperf3 do not talk to each other), and open port %d there.",
				pair.Server.Host, pair.Port)
	}
	finding = finding.Saw("the server was listening").Saw("%s", line)
	// Without a shared subnet, RDMA tools meet over another network.
	if t.overIP || t.meetingPoint() == t.target(t.from) {
		if cause, found := t.obstacle(reach.FirewallBlocks, reach.RouteElsewhere, reach.NeighbourUnresolved); found {
			return withCause(finding.Saw("%s", cause.Summary), cause)
		}
	}
	return passage.withUnread(finding)
}
