package linktype

import (
	"maps"
	"math"
	"slices"
	"time"

	"ibwizard/probe"
	"ibwizard/steps"
)

func judgeLinked(env steps.Env, ports []*probe.Port, result *steps.Result) {
	linked := steps.Where(ports, (*probe.Port).Linked)
	rises := errorRises(linked)
	for _, port := range linked {
		result.Pass(port, steps.RungCable, "%s", env.Map.Describe(port))
		result.Detail("%s: %s", port.Label(), env.Map.Describe(port))
		other := env.Map.Across(port)
		for _, finding := range slices.Concat(judgeRate(port), judgeErrors(port, rises[port]), judgeRoCE(env, port, other)) {
			findOnce(result, finding, other)
		}
	}
}

// findOnce files a cable's fault under one of its ends.
func findOnce(result *steps.Result, finding steps.Finding, other *probe.Port) {
	if other != nil {
		if slices.ContainsFunc(result.Findings, func(f steps.Finding) bool { return f.Kind == finding.Kind && f.Concerns(other) }) {
			return
		}
		finding = finding.Also(other)
	}
	result.Find(finding)
}

func judgeRate(port *probe.Port) []steps.Finding {
	var finding steps.Finding
	diagnosis, _ := port.Diagnosis()
	switch best := port.FarEnd().Best; {
	case port.Rate.Gbps > 0 && port.Rate.DataGbps() < best.DataGbps():
		finding = linkSlow.OnPort(port, "%s runs at %s, where both ends can do %s", port.Label(), port.Rate, best).Saw("%s", port.Rate).Wanted("%s", best)
	case slices.Contains(slowOpcodes, diagnosis.Opcode):
		finding = linkSlow.OnPort(port, "%s runs at only %s", port.Label(), port.Rate)
	default:
		return nil
	}
	if diagnosis.CableSpeeds != "" {
		finding = finding.Saw("mlxlink: the cable supports %s", diagnosis.CableSpeeds)
	}
	return []steps.Finding{withDiagnosis(finding, diagnosis)}
}

// mlxlink's opcodes for a cable type that does not suit the port, and for a degraded speed.
var slowOpcodes = []int{16, 24, 25, 26, 27, 28, 29, 30, 31, 32, 34, 35}

func withDiagnosis(finding steps.Finding, diagnosis probe.LinkDiagnosis) steps.Finding {
	if diagnosis.Opcode == 0 {
		return finding
	}
	return finding.Saw("mlxlink: %s (status %d)", diagnosis.Recommendation, diagnosis.Opcode)
}

const secondLook = 1500 * time.Millisecond

type counterReading struct{ totals, rise probe.Counters }

// errorRises looks a second time only where a counter is above zero. link_downed is no such reason: every replug counts.
func errorRises(ports []*probe.Port) map[*probe.Port]counterReading {
	readings := map[*probe.Port]counterReading{}
	var suspects []*probe.Port
	for i, totals := range probe.Each(ports, func(port *probe.Port) probe.Counters { return port.Counters(probe.ErrorCounters...) }) {
		readings[ports[i]] = counterReading{totals: totals}
		for name, total := range totals {
			if total > 0 && name != "link_downed" && !slices.Contains(suspects, ports[i]) {
				suspects = append(suspects, ports[i])
			}
		}
	}
	if len(suspects) > 0 && suspects[0].Host().Sleep(secondLook) {
		for _, port := range suspects {
			before := readings[port].totals
			readings[port] = counterReading{before, port.Counters(probe.ErrorCounters...).Since(before)}
		}
	}
	return readings
}

func judgeErrors(port *probe.Port, reading counterReading) []steps.Finding {
	finding := linkErrors.OnPort(port, "errors are rising on %s", port.Label()).Wanted("no rise")
	for _, name := range slices.Sorted(maps.Keys(reading.rise)) {
		finding = finding.Saw("%s rose by %d in %s", name, reading.rise[name], secondLook)
	}
	if len(reading.rise) > 0 {
		return []steps.Finding{finding}
	}
	if reading.totals["symbol_error"] == math.MaxUint16 {
		return []steps.Finding{linkErrors.OnPort(port, "the symbol error counter of %s is full, so a rise cannot be seen", port.Label()).
			As(steps.Info, steps.OK).Do("Clear it with `perfquery -R -C %s -P %d`, and look again.", port.Device, port.ID.Number)}
	}
	return nil
}
