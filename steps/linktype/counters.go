package linktype

import (
	"maps"
	"slices"
	"time"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

const secondLook = 1500 * time.Millisecond

var watchedCounters = slices.Concat(probe.ErrorCounters, probe.DropCounters)

type counterReading struct{ totals, rise, retransmissions probe.Counters }

// mayBeRising passes over link_downed, since every replug counts. Most busy ports have dropped something once,
// so only the doctor takes the time to look at drops again.
func (r counterReading) mayBeRising(doctor bool) bool {
	return slices.ContainsFunc(watchedCounters, func(name string) bool {
		worthWaiting := name != "link_downed" && (doctor || slices.Contains(probe.ErrorCounters, name))
		return worthWaiting && r.totals[name] > 0 && !r.totals.Full(name)
	})
}

// readCounters looks a second time only where a counter may be rising.
func readCounters(env steps.Env, ports []*probe.Port) []counterReading {
	readings := probe.Each(ports, func(port *probe.Port) counterReading {
		return counterReading{totals: port.Counters(watchedCounters...), retransmissions: port.Retransmissions()}
	})
	suspect := func(r counterReading) bool { return r.mayBeRising(env.Doctor) }
	if first := slices.IndexFunc(readings, suspect); first < 0 || !ports[first].Host().Sleep(secondLook) {
		return readings
	}
	for i, reading := range readings {
		if suspect(reading) {
			readings[i].rise = ports[i].Counters(watchedCounters...).Since(reading.totals)
		}
	}
	return readings
}

// risen makes a finding of those among some counters that rose; none if none did.
func (r counterReading) risen(finding steps.Finding, names []string) []steps.Finding {
	for _, name := range slices.Sorted(slices.Values(names)) {
		if r.rise[name] > 0 {
			finding = finding.Saw("%s rose by %d in %s", name, r.rise[name], secondLook)
		}
	}
	if len(finding.Evidence) == 0 {
		return nil
	}
	return []steps.Finding{finding.Wanted("no rise")}
}

func judgeErrors(port *probe.Port, reading counterReading) []steps.Finding {
	findings := reading.risen(linkErrors.OnPort(port, "errors are rising on %s", port.Label()), probe.ErrorCounters)
	for i := range findings {
		findings[i] = withCable(findings[i], port)
	}
	return findings
}

func judgeDrops(port *probe.Port, reading counterReading) []steps.Finding {
	finding := packetsDropped.OnPort(port, "%s is dropping packets", port.Label())
	switch rise := reading.rise; {
	case port.Layer != probe.InfiniBand:
		finding = finding.Do("Give both ends and every switch between them the same MTU, and flow control.")
	case rise["port_rcv_constraint_errors"]+rise["port_xmit_constraint_errors"] > 0:
		finding = finding.Do("The packets belong to a partition that the port is not in. " +
			"Compare partitions.conf with what the programs use.")
	case rise["port_rcv_remote_physical_errors"] > 0:
		finding = finding.Do("The packets were damaged on another cable of the fabric. `ibqueryerrors -C %s -P %d` shows which.",
			port.Device, port.ID.Number)
	}
	return reading.risen(finding, probe.DropCounters)
}

var countersFull = text.Plural(
	"the counter %[2]s of %[3]s has stopped at its ceiling, so a rise cannot be seen",
	"the counters %[2]s of %[3]s have stopped at their ceilings, so a rise cannot be seen")

// judgeCeilings only remarks: the errors may be years old.
func judgeCeilings(port *probe.Port, reading counterReading) []steps.Finding {
	full := steps.Where(watchedCounters, reading.totals.Full)
	if len(full) == 0 {
		return nil
	}
	finding := linkErrors.OnPort(port, "%s", countersFull.F(len(full), text.List(full), port.Label())).As(steps.Info, steps.OK)
	for _, name := range full {
		finding = finding.Saw("%s is %d", name, reading.totals[name])
	}
	if port.Layer != probe.InfiniBand {
		return []steps.Finding{finding.Do("A reboot clears the counters. Look again then.")}
	}
	return []steps.Finding{finding.Do("Clear the counters with `perfquery -R -C %s -P %d`, and look again.", port.Device, port.ID.Number)}
}

func judgeRetransmissions(port *probe.Port, reading counterReading) []steps.Finding {
	finding := roceRetransmits.OnPort(port,
		"RoCE on %s has had retransmissions, as when packets are lost for want of flow control", port.Label())
	for _, name := range slices.Sorted(maps.Keys(reading.retransmissions)) {
		if total := reading.retransmissions[name]; total > 0 {
			finding = finding.Saw("%s is %d", name, total)
		}
	}
	if len(finding.Evidence) == 0 {
		return nil
	}
	return []steps.Finding{finding}
}
