package linktype

import (
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
)

func judgeLinked(env steps.Env, ports []*probe.Port, result *steps.Result) {
	linked := steps.Where(ports, (*probe.Port).Linked)
	readings := readCounters(env, linked)
	judgeBonds(env, linked, result)
	for i, port := range linked {
		result.Pass(port, steps.RungCable, "%s", env.Map.Describe(port))
		result.Detail("%s: %s", port.Label(), env.Map.Describe(port))
		other := env.Map.Across(port)
		for _, finding := range slices.Concat(judgeRate(port), judgeErrors(port, readings[i]), judgeRoCE(env, port, other)) {
			findOnce(result, finding, other)
		}
		result.Find(slices.Concat(
			judgeDrops(port, readings[i]), judgeCeilings(port, readings[i]), judgeRetransmissions(port, readings[i]), judgeGIDs(port))...)
	}
}

// findOnce files a cable's fault under one of its ends.
func findOnce(result *steps.Result, finding steps.Finding, other *probe.Port) {
	if other != nil {
		same := func(f steps.Finding) bool {
			return f.Kind == finding.Kind && f.Severity == finding.Severity && f.Concerns(other)
		}
		if slices.ContainsFunc(result.Findings, same) {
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
		finding = linkSlow.OnPort(port, "%s runs at %s, where both ends can do %s", port.Label(), port.Rate, best).
			Saw("%s", port.Rate).Wanted("%s", best)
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
