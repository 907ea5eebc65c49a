package linktype

import (
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
)

func judgeLinked(env steps.Env, ports []*probe.Port, result *steps.Result) {
	linked := steps.Where(ports, (*probe.Port).Linked)
	readings := readCounters(env, linked)
	readCables(linked)
	judgeBonds(env, linked, result)
	for i, port := range linked {
		describeLink(env, port, result)
		other := env.Map.Across(port)
		for _, finding := range slices.Concat(judgeRate(port), judgeErrors(port, readings[i]), judgeRoCE(env, port, other)) {
			findOnce(result, finding, port, other)
		}
		result.Find(slices.Concat(
			judgeDrops(port, readings[i]), judgeCeilings(port, readings[i]), judgeRetransmissions(port, readings[i]), judgeGIDs(port))...)
	}
}

// findOnce files a cable's fault under one of its ends, and under one of that end's twins.
func findOnce(result *steps.Result, finding steps.Finding, port, other *probe.Port) {
	sharing := port.Twins()
	if other != nil {
		sharing = slices.Concat(sharing, []*probe.Port{other}, other.Twins())
		finding = finding.Also(other)
	}
	for i, earlier := range result.Findings {
		if earlier.Kind == finding.Kind && earlier.Severity == finding.Severity && slices.ContainsFunc(sharing, earlier.Concerns) {
			result.Findings[i] = earlier.Also(port)
			return
		}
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
		finding = withRating(finding, port, best)
	case slices.Contains(slowOpcodes, diagnosis.Opcode):
		finding = linkSlow.OnPort(port, "%s runs at only %s", port.Label(), port.Rate)
	default:
		return nil
	}
	if diagnosis.CableSpeeds != "" {
		finding = finding.Saw("mlxlink: the cable supports %s", diagnosis.CableSpeeds)
	}
	return []steps.Finding{withDiagnosis(withCable(finding, port), diagnosis)}
}

// withRating says whether the cable is what holds a link back, where the cable tells.
func withRating(finding steps.Finding, port *probe.Port, best probe.Rate) steps.Finding {
	switch cable, _ := port.Cable(); {
	case cable.InfiniBand == "":
		return finding
	case cable.RatedBelow(best):
		return finding.Do("This cable is rated %s. Use one that is rated %s.", cable.InfiniBand, best.Name)
	case port.Rate.Lanes < best.Lanes:
		return finding.Do("This cable is rated %s, but not all its lanes work. Reseat it at both ends, then replace it.", cable.InfiniBand)
	default:
		return finding.Do("This cable is rated %s, which is enough. Reseat it at both ends, "+
			"and see that neither port is held to a lower speed. Then replace it.", cable.InfiniBand)
	}
}

// mlxlink's opcodes for a cable type that does not suit the port, and for a degraded speed.
var slowOpcodes = []int{16, 24, 25, 26, 27, 28, 29, 30, 31, 32, 34, 35}

func withDiagnosis(finding steps.Finding, diagnosis probe.LinkDiagnosis) steps.Finding {
	if diagnosis.Opcode == 0 {
		return finding
	}
	return finding.Saw("mlxlink: %s (status %d)", diagnosis.Recommendation, diagnosis.Opcode)
}
