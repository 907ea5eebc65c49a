package bandwidth

import (
	"errors"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

var knownFailures = map[probe.TestFailure]struct{ cause, fix string }{
	probe.NoDevice:      {"the tool finds no RDMA device", "Run `ibwizard run packages`: ib_uverbs or libibverbs' driver is missing."},
	probe.PortNotActive: {"a port is not Active", "Run `ibwizard doctor`. With --connect, name the far device and port with -d and -i."},
	probe.CannotListen:  {"the server's TCP port is in use", "Choose another with --tcp-port."},
	probe.BadGID:        {"the two ends have no RoCE address in common", "Give both an address in one subnet (`ibwizard run ip`), and the same RoCE version."},
	probe.EndsDiffer:    {"the two ends run different tests, options or perftest versions", "Start exactly the command that ibwizard prints, with a like version."},
	probe.NoPath:        {"the two ports do not reach each other", "See that they share a cable or a fabric, and a partition; name them with --port."},
}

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
	switch explained, isKnown := knownFailures[known]; {
	case seen.dropped != nil:
		return on(linkLost, "the link of %s went down during %s", seen.dropped.Label(), t.title()).Saw("it is %s now", steps.PortState(seen.dropped.Again())), true
	case len(samples) > 0 && clean && crossed != nil && !*crossed:
		return on(offCable, "%s gave a result, but its traffic did not pass %s", t.title(), t.from.Label()).Saw("the port counted %.0f bytes", seen.bytes), true
	case len(samples) > 0 && clean:
		return steps.Finding{}, false
	case known == probe.CannotRegister:
		finding := on(memlockLow, "%s could not pin its buffers", t.title()).Saw("%s", line)
		if bytes, limited := t.from.Host().MemoryLockLimit(); limited {
			finding = finding.Saw("the locked-memory limit is %s", text.Size(bytes))
		}
		return finding, true
	case isKnown:
		return on(testFailed, "%s failed: %s", t.title(), text.T(explained.cause)).Saw("%s", line).Do("%s", text.T(explained.fix)), true
	case known == probe.CannotConnect || errors.Is(output.Failed(), exec.ErrNoGreeting):
		return t.blocked(on, line), true
	case t.name == "ping" || t.name == "ibping":
		return on(testFailed, "%s got no answer from %s", t.name, t.far().Label()).Saw("%s", output.LastLine()), true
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

func (t trial) blocked(on func(*steps.Kind, string, ...any) steps.Finding, line string) steps.Finding {
	pair, _ := t.tool.op(t).(exec.Pair)
	finding := on(portBlocked, "the client cannot reach TCP port %d on the server's host", pair.Port)
	if line == "" {
		line = text.T("the client printed nothing, as when a firewall drops its packets")
	}
	if pair.Manual {
		return finding.Saw("%s", line).Do("Start exactly the printed command on %s (iperf 2 and iperf3 do not talk to each other), and open port %d there.",
			pair.Server.Host, pair.Port)
	}
	return finding.Saw("the server was listening").Saw("%s", line)
}
