package bandwidth

import (
	"slices"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

func gauge(env steps.Env, m steps.Measurement) steps.Gauge {
	g := steps.Gauge{Unit: "Gb/s", Bars: []steps.Bar{{Label: text.T("measured"), Value: m.Gbps}}}
	if m.Previous != nil {
		g.Bars = append(g.Bars, steps.Bar{Label: text.T("last time"), Value: m.Previous.Gbps})
	}
	ways := 1.0
	if strings.Contains(m.Settings, settingBothWays) {
		ways = 2
	}
	ends := slices.DeleteFunc([]*probe.Port{portAt(env, m.From), portAt(env, m.To)}, func(port *probe.Port) bool { return port == nil })
	slots := slotLimit
	if strings.Contains(m.Settings, settingPaths) {
		slots = func(port *probe.Port) limit { return slotsLimit(port, port.Twins()) }
	}
	if slot := lowest(ends, slots); slot.kind != "" {
		g.Bars = append(g.Bars, steps.Bar{Label: text.T("slot allows"), Value: ways * slot.gbps, Limit: true})
	}
	if link := lowest(ends, linkLimit); link.kind != "" {
		g.Bars = append(g.Bars, steps.Bar{Label: text.T("link allows"), Value: ways * link.gbps, Limit: true})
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
		same := func(m steps.Measurement) bool {
			return m.Test == rest[0].Test && unpinned(m.Settings) == unpinned(rest[0].Settings)
		}
		group := steps.Where(rest, same)
		rest = steps.Where(rest, func(m steps.Measurement) bool { return !same(m) })

		var gbps, latencies []float64
		for _, m := range steps.Where(group, func(m steps.Measurement) bool { return m.OK }) {
			gbps, latencies = append(gbps, m.Gbps), append(latencies, m.LatencyUS)
		}
		title := text.F("%s, from each row to each column", strings.TrimSpace(group[0].Test+" "+unpinned(group[0].Settings)))
		grid := steps.Grid{Title: title, Cells: map[[2]string]steps.Cell{}}
		for _, m := range group {
			grid.Rows, grid.Columns = append(grid.Rows, m.From.Label()), append(grid.Columns, m.To.Label())
			outlier := !m.OK || m.Low || m.Gbps < passMark*median(gbps) || (m.LatencyUS > 0 && m.LatencyUS > 1.5*median(latencies))
			grid.Cells[[2]string{m.From.Label(), m.To.Label()}] = steps.Cell{Text: figure(m), Outlier: outlier}
		}
		grid.Rows = slices.Compact(slices.Sorted(slices.Values(grid.Rows)))
		grid.Columns = slices.Compact(slices.Sorted(slices.Values(grid.Columns)))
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
