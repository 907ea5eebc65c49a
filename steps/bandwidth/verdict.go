package bandwidth

import (
	"maps"
	"math"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// passMark is the share of the lowest limit that counts as reaching it.
const passMark = 0.9

// smallestBulk is the message size from which the link, not the message rate, sets the pace.
const smallestBulk = 64 << 10

// limit is one ceiling on the way, in Gb/s.
type limit struct {
	kind, text string
	gbps       float64
}

func linkLimit(port *probe.Port) limit {
	efficiency := 0.98
	if link := port.Link(); port.Layer == probe.Ethernet && link != nil {
		// RoCE's packets are the largest power of two that fits the MTU, each with 82 bytes around it.
		payload := 256.0
		for payload < 4096 && payload*2 <= float64(link.MTU-96) {
			payload *= 2
		}
		efficiency = payload / (payload + 82)
	}
	return limit{"link", text.F("the link (%s)", port.Rate.String()), efficiency * port.Rate.DataGbps()}
}

func slotLimit(port *probe.Port) limit {
	pcie := port.Card.PCIe()
	content := text.F("the %s slot of %s on %s", pcie.Narrowest, probe.ShortName("", port.Card.PCI), hostName(port.Host()))
	if pcie.Upstream {
		content = text.F("the %s bridge %s above %s on %s", pcie.Narrowest, pcie.Slot, probe.ShortName("", port.Card.PCI), hostName(port.Host()))
	}
	return limit{"pcie", content, pcie.Narrowest.PayloadGbps()}
}

func hostName(host *probe.Host) string {
	if host.Name() == "" && host.Hostname() != "" {
		return host.Hostname()
	}
	return host.Label()
}

// lowest finds the tightest limit of a kind, or of any, over some ports. Its kind is empty where none is known.
func lowest(ports []*probe.Port, kinds ...func(*probe.Port) limit) limit {
	var tightest limit
	for _, port := range ports {
		for _, kind := range kinds {
			if l := kind(port); l.gbps > 0 && (tightest.kind == "" || l.gbps < tightest.gbps) {
				tightest = l
			}
		}
	}
	return tightest
}

func (t trial) judge(m *steps.Measurement) {
	ceiling := lowest(t.ends(), linkLimit, slotLimit)
	if t.bothWays {
		ceiling.gbps *= 2
	}
	// Two ports of one card share its slot, which carries each byte both ways.
	if shared := slotLimit(t.from); t.bothWays && t.to != nil && t.to.Card == t.from.Card && shared.gbps > 0 && shared.gbps < ceiling.gbps {
		ceiling = shared
	}
	m.ExpectedGbps, m.LimitedBy = math.Round(ceiling.gbps*10)/10, "unknown"
	switch {
	case ceiling.kind == "":
		m.Verdict = text.T("neither the link's rate nor the slot is known")
	case m.Gbps >= passMark*ceiling.gbps:
		m.LimitedBy, m.Verdict = ceiling.kind, text.F("limited by %s", ceiling.text)
	case t.overIP:
		m.Verdict = text.T("TCP is bound by the processor and the MTU before the link; check those, or try more streams")
	case !t.bulk || m.Bytes < smallestBulk:
		m.Verdict = text.T("small messages are bound by the message rate, not by the link; try --size 1M over RC")
	default:
		m.Low = true
		m.Verdict = text.F("%.0f%% of what %s allows; check the processor's load and governor, and NUMA", 100*m.Gbps/ceiling.gbps, ceiling.text)
		if t.to == nil {
			m.Verdict += text.T(", and the far host's slot")
		}
	}
}

// conclude turns a trial's output into measurements, and any failure into a cause.
func (t trial) conclude(env steps.Env, output exec.Output, seen lap, stored []steps.Measurement) {
	base := steps.Measurement{
		Test: t.name, Time: t.from.Host().Now().UTC().Truncate(1e9), From: steps.EndAt(t.from), To: t.far(), Bytes: t.bytes, Settings: t.settings, Sweep: t.sweep,
	}
	samples := t.tool.read(t, output.Text)
	if seen.counted {
		// A run moves seconds' worth of data, so a tenth of a second's is a safe floor.
		crossed := seen.bytes > 0 && (len(samples) == 0 || t.sweep || seen.bytes >= samples[0].Gbps*1e9/8/10)
		base.Crossed = &crossed
	}
	if finding, failed := t.failure(output, samples, seen, base.Crossed); failed {
		base.Verdict = text.Clean(finding.Summary)
		env.Notes.Measurements, env.Notes.Findings = append(env.Notes.Measurements, base), append(env.Notes.Findings, finding)
		return
	}
	for i, sample := range samples {
		m := base
		m.OK, m.Gbps, m.LatencyUS = true, sample.Gbps, sample.LatencyUS
		if sample.Bytes != 0 {
			m.Bytes = sample.Bytes
		}
		if m.Gbps > 0 {
			t.judge(&m)
			m.Low = m.Low && i == len(samples)-1 // of a sweep, only the largest size has to get there
		}
		for _, old := range slices.Backward(stored) {
			if old.OK && old.Repeats(m) {
				m.Previous = &old
				break
			}
		}
		env.Notes.Measurements = append(env.Notes.Measurements, m)
	}
	for _, port := range t.ends() {
		if risen := seen.errors[port]; len(risen) > 0 {
			finding := errorsRose.OnPort(port, "errors rose on %s during %s", port.Label(), t.title())
			for _, name := range slices.Sorted(maps.Keys(risen)) {
				finding = finding.Saw("%s rose by %d", name, risen[name])
			}
			env.Notes.Findings = append(env.Notes.Findings, finding)
			break
		}
	}
}
