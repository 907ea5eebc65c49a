package bandwidth

import (
	"fmt"
	"slices"
	"time"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// present fills a result from measurements, fresh or stored.
func present(env steps.Env, measurements []steps.Measurement, result *steps.Result) {
	if len(measurements) == 0 {
		return
	}
	result.Measurements = measurements
	fresh, shown := len(steps.Noted[session](env).measurements) > 0, figure
	if !fresh {
		shown = func(m steps.Measurement) string { return text.F("%s (%s)", figure(m), age(m.Time, env.Hosts[0].Now())) }
	}
	singles := steps.Where(measurements, func(m steps.Measurement) bool { return !m.Sweep })
	// Of a sweep, the largest size stands for the whole.
	for i, m := range measurements {
		if m.Sweep && (i+1 == len(measurements) || !sameSweep(m, measurements[i+1])) {
			singles = append(singles, m)
			result.Figures = append(result.Figures, plot(m, measurements))
		}
	}
	for _, m := range singles {
		port := portAt(env, m.From)
		if m.Low && port != nil {
			result.Find(fellShort(port, m, shown(m)))
		}
		switch {
		case !m.OK || m.Gbps == 0 || port == nil:
		case fresh:
			result.Pass(port, steps.RungTraffic, "%s", shown(m))
		default:
			result.Recall(port, steps.RungTraffic, "%s", shown(m))
		}
	}
	headline := singles[max(0, slices.IndexFunc(singles, func(m steps.Measurement) bool { return m.LimitedBy != "" }))]
	if result.Set(steps.OK, "%s: %s", headline.Test, shown(headline)); headline.Verdict != "" {
		result.Set(steps.OK, "%s: %s, %s", headline.Test, shown(headline), headline.Verdict)
	}
	if optionMatrix.Get(env) {
		result.Figures = append(result.Figures, grids(singles)...)
		return
	}
	if headline.OK && headline.Gbps > 0 && !headline.Sweep {
		result.Figures = append(result.Figures, gauge(env, headline))
	}
	for _, m := range singles {
		result.Detail("%s", line(m, shown(m), m.Verdict != headline.Verdict))
	}
}

func fellShort(port *probe.Port, m steps.Measurement, shown string) steps.Finding {
	finding := low.OnPort(port, "%s reached only %s", m.Test, shown)
	if m.Why.Code == byLoss.With().Code {
		finding = low.OnPort(port, "%s reached only %s, since RoCE had to retransmit lost packets", m.Test, shown).
			Do("Turn on flow control (PFC or pause) at both ends and on every switch between them, and measure again.")
	}
	if m.Why.Code == byCable.With().Code || m.Why.Code == belowCable.With().Code {
		finding = finding.Do("Reseat that cable, then swap it. `ibwizard fabric` shows what its ends could do, and their error counters.")
	}
	return finding.Saw("%s", m.Verdict).Wanted("about %.1f Gb/s", m.ExpectedGbps)
}

func sameSweep(a, b steps.Measurement) bool {
	b.Bytes = a.Bytes
	return repeats(a, b)
}

func portAt(env steps.Env, end steps.End) *probe.Port {
	return steps.First(env.AllPorts(), func(port *probe.Port) bool { return port.Label() == end.Label() })
}

func figure(m steps.Measurement) string {
	switch {
	case !m.OK:
		return text.T("failed")
	case m.Gbps >= 1:
		return fmt.Sprintf("%.1f Gb/s", m.Gbps)
	case m.Gbps > 0:
		return fmt.Sprintf("%.1f Mb/s", m.Gbps*1000)
	case m.LatencyUS > 0:
		return fmt.Sprintf("%.2f us", m.LatencyUS)
	}
	return text.T("reachable")
}

func line(m steps.Measurement, shown string, withVerdict bool) string {
	name := []string{m.Test, m.Settings}
	if m.Bytes > 0 {
		name = append(name, text.Size(m.Bytes))
	}
	name = slices.DeleteFunc(name, func(word string) bool { return word == "" })
	test, from, to := text.Series(name), m.From.Label(), m.To.Label()
	result := text.F("%s, %s to %s: %s", test, from, to, shown)
	if hasFigure := m.Gbps > 0 || m.LatencyUS > 0; m.Previous != nil && hasFigure {
		result = text.F("%s, %s to %s: %s (last time %s, on %s)", test, from, to, shown,
			figure(*m.Previous), m.Previous.Time.Format(time.DateOnly))
	}
	if withVerdict && m.OK && m.Verdict != "" {
		return text.F("%s; %s", result, m.Verdict)
	}
	return result
}
