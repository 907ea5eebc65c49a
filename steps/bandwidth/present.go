package bandwidth

import (
	"fmt"
	"slices"
	"strings"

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
			result.Find(low.OnPort(port, "%s reached only %s", m.Test, figure(m)).Saw("%s", m.Verdict).Wanted("about %.1f Gb/s", m.ExpectedGbps))
		}
		if m.OK && m.Gbps > 0 && port != nil {
			result.Pass(port, steps.RungTraffic, "%s on %s", figure(m), m.Time.Format("2006-01-02"))
		}
	}
	headline := singles[max(0, slices.IndexFunc(singles, func(m steps.Measurement) bool { return m.LimitedBy != "" }))]
	result.Set(steps.OK, "%s", strings.TrimSuffix(headline.Test+": "+figure(headline)+", "+headline.Verdict, ", "))
	if env.Answers.Is(optionMatrix) {
		result.Figures = append(result.Figures, grids(singles)...)
		return
	}
	if headline.OK && headline.Gbps > 0 && !headline.Sweep {
		result.Figures = append(result.Figures, gauge(env, headline))
	}
	for _, m := range singles {
		result.Detail("%s", line(m, m.Verdict != headline.Verdict))
	}
}

func sameSweep(a, b steps.Measurement) bool {
	b.Bytes = a.Bytes
	return a.Repeats(b)
}

func portAt(env steps.Env, end steps.End) *probe.Port {
	return append(steps.Where(env.AllPorts(), func(port *probe.Port) bool { return port.Label() == end.Label() }), nil)[0]
}

func figure(m steps.Measurement) string {
	switch {
	case !m.OK:
		return "failed"
	case m.Gbps >= 1:
		return fmt.Sprintf("%.1f Gb/s", m.Gbps)
	case m.Gbps > 0:
		return fmt.Sprintf("%.1f Mb/s", m.Gbps*1000)
	case m.LatencyUS > 0:
		return text.F("%.2f us", m.LatencyUS)
	}
	return "reachable"
}

func line(m steps.Measurement, withVerdict bool) string {
	name := []string{m.Test, m.Settings}
	if m.Bytes > 0 {
		name = append(name, text.Size(m.Bytes))
	}
	name = slices.DeleteFunc(name, func(word string) bool { return word == "" })
	content := text.F("%s, %s to %s: %s", strings.Join(name, ", "), m.From.Label(), m.To.Label(), figure(m))
	if m.Previous != nil && figure(m) != "reachable" {
		content += text.F(" (last time %s, on %s)", figure(*m.Previous), m.Previous.Time.Format("2006-01-02"))
	}
	if withVerdict && m.OK && m.Verdict != "" {
		content += "; " + m.Verdict
	}
	return content
}

func gauge(env steps.Env, m steps.Measurement) steps.Gauge {
	g := steps.Gauge{Unit: "Gb/s", Bars: []steps.Bar{{Label: text.T("measured"), Value: m.Gbps}}}
	if m.Previous != nil {
		g.Bars = append(g.Bars, steps.Bar{Label: text.T("last time"), Value: m.Previous.Gbps})
	}
	ways := 1.0
	if strings.Contains(m.Settings, "both ways") {
		ways = 2
	}
	ends := slices.DeleteFunc([]*probe.Port{portAt(env, m.From), portAt(env, m.To)}, func(port *probe.Port) bool { return port == nil })
	for _, l := range []limit{lowest(ends, slotLimit), lowest(ends, linkLimit)} {
		if l.kind != "" {
			g.Bars = append(g.Bars, steps.Bar{Label: map[string]string{"pcie": "slot allows", "link": "link allows"}[l.kind], Value: ways * l.gbps, Limit: true})
		}
	}
	return g
}

func plot(last steps.Measurement, all []steps.Measurement) steps.Plot {
	p := steps.Plot{Title: text.F("%s by message size, %s to %s", last.Test, last.From.Label(), last.To.Label()), Unit: "Gb/s"}
	for _, m := range all {
		if m.OK && sameSweep(m, last) {
			p.Points = append(p.Points, steps.Bar{Label: text.Size(m.Bytes), Value: m.Gbps})
		}
	}
	return p
}

// grids gives one for each test. An outlier failed, fell short of its limit, or is a tenth worse than the median.
func grids(measurements []steps.Measurement) []steps.Figure {
	var figures []steps.Figure
	for rest := measurements; len(rest) > 0; {
		same := func(m steps.Measurement) bool { return m.Test == rest[0].Test && m.Settings == rest[0].Settings }
		group := steps.Where(rest, same)
		rest = steps.Where(rest, func(m steps.Measurement) bool { return !same(m) })

		var gbps, latencies []float64
		for _, m := range steps.Where(group, func(m steps.Measurement) bool { return m.OK }) {
			gbps, latencies = append(gbps, m.Gbps), append(latencies, m.LatencyUS)
		}
		grid := steps.Grid{Title: text.F("%s, from each row to each column", strings.TrimSpace(group[0].Test+" "+group[0].Settings)), Cells: map[[2]string]steps.Cell{}}
		for _, m := range group {
			grid.Rows, grid.Columns = append(grid.Rows, m.From.Label()), append(grid.Columns, m.To.Label())
			outlier := !m.OK || m.Low || m.Gbps < passMark*median(gbps) || (m.LatencyUS > 0 && m.LatencyUS > 1.5*median(latencies))
			grid.Cells[[2]string{m.From.Label(), m.To.Label()}] = steps.Cell{Text: figure(m), Outlier: outlier}
		}
		grid.Rows, grid.Columns = slices.Compact(slices.Sorted(slices.Values(grid.Rows))), slices.Compact(slices.Sorted(slices.Values(grid.Columns)))
		figures = append(figures, grid)
	}
	return figures
}

// median takes the upper of two middle values, so that half the links being slow still marks them.
func median(values []float64) float64 {
	if len(values) == 0 {
		return 0
	}
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
