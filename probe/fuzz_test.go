package probe

import (
	"math"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/probe/probetest"
)

func measurable(numbers ...float64) bool {
	return !slices.ContainsFunc(numbers, func(n float64) bool { return n < 0 || math.IsNaN(n) || math.IsInf(n, 0) })
}

func FuzzParseFlintQuery(f *testing.F) {
	probetest.FuzzText(f, flintSample, func(text string) bool {
		firmware, err := ParseFlintQuery(exec.Output{Text: text})
		return probetest.Printable(firmware, err) && (err == nil) == (firmware.Version != "")
	})
}

func FuzzParseFlintVerify(f *testing.F) {
	probetest.FuzzText(f, "FW image verification succeeded", func(text string) bool {
		_, err := ParseFlintVerify(exec.Output{Text: text + "wrong CRC"})
		_, plainErr := ParseFlintVerify(exec.Output{Text: text})
		return err != nil && probetest.Printable(plainErr)
	})
}

func FuzzToolError(f *testing.F) {
	probetest.FuzzText(f, "-E- PSID mismatch", func(text string) bool {
		err := ToolError(exec.Output{Text: text, Exit: 1})
		return err != nil && probetest.Printable(err)
	})
}

func FuzzParseToolVersion(f *testing.F) {
	probetest.FuzzText(f, "mst, mft 4.22.1-11", func(text string) bool {
		suite, version := ParseToolVersion(text)
		return (suite == "") == (version == "") && probetest.Printable(version)
	})
}

func FuzzParseSettings(f *testing.F) {
	probetest.FuzzText(f, settingsSample, func(text string) bool { return probetest.Printable(ParseSettings(text)) })
}

func FuzzParseMSTStatus(f *testing.F) {
	probetest.FuzzText(f, mstSample, func(text string) bool { return probetest.Printable(ParseMSTStatus(text)) })
}

func FuzzParseMlxlink(f *testing.F) {
	probetest.FuzzText(f, mlxlinkSample, func(text string) bool { return probetest.Printable(ParseMlxlink(text)) })
}

func FuzzParseKernelLog(f *testing.F) {
	probetest.FuzzText(f, kernelSample, func(text string) bool { return probetest.Printable(ParseKernelLog(text)) })
}

func FuzzParseOpenSMLog(f *testing.F) {
	probetest.FuzzText(f, opensmSample, func(text string) bool { return probetest.Printable(ParseOpenSMLog(text)) })
}

func FuzzParseOFEDVersion(f *testing.F) {
	probetest.FuzzText(f, "MLNX_OFED_LINUX-5.8-1.0.1.1:", func(text string) bool { return probetest.Printable(ParseOFEDVersion(text)) })
}

func FuzzParseOFEDReport(f *testing.F) {
	probetest.FuzzText(f, ofedSample, func(text string) bool {
		report := ParseOFEDReport(text)
		isOption := func(name string) bool { return strings.HasPrefix(name, "-") }
		return probetest.Printable(report) && !slices.ContainsFunc(slices.Concat(report.MissingPackages, report.Dependants), isOption)
	})
}

func FuzzParsePerftest(f *testing.F) {
	probetest.FuzzText(f, tableSample, func(text string) bool {
		return !slices.ContainsFunc(ParsePerftest(text), func(s Sample) bool { return !measurable(s.Gbps, s.LatencyUS) })
	})
}

func FuzzParseTestFailure(f *testing.F) {
	probetest.FuzzText(f, "Port number 1 state is Down now", func(text string) bool { return probetest.Printable(ParseTestFailure(text)) })
}

func FuzzParseIperf(f *testing.F) {
	probetest.FuzzText(f, iperfSample, func(text string) bool { gbps, _ := ParseIperf(text); return measurable(gbps) })
}

func FuzzParseQperf(f *testing.F) {
	probetest.FuzzText(f, qperfSample, func(text string) bool { return measurable(ParseQperf(text)) })
}

func FuzzParsePings(f *testing.F) {
	probetest.FuzzText(f, pingSample, func(text string) bool { return measurable(ParsePings(text).AverageUS) })
}

func FuzzParseShellVariables(f *testing.F) {
	probetest.FuzzText(f, shellSample, func(text string) bool { return probetest.Printable(ParseShellVariables(text)) })
}

func FuzzParseSSHConnection(f *testing.F) {
	probetest.FuzzText(f, "fe80::1%eth0 5000 10.0.0.1 22", func(text string) bool { return probetest.Printable(ParseSSHConnection(text)) })
}

func FuzzMountServer(f *testing.F) {
	probetest.FuzzText(f, "10.0.0.3@o2ib:/fs", func(text string) bool {
		server := mountServer(text, text)
		return !server.Is4() || strings.Contains(text, server.String())
	})
}

func FuzzParseRate(f *testing.F) {
	probetest.FuzzText(f, "56 Gb/sec (4X FDR)", func(text string) bool {
		rate := ParseRate(text)
		return probetest.Printable(rate) && measurable(rate.DataGbps())
	})
}

func FuzzParsePCIeLink(f *testing.F) {
	probetest.FuzzText(f, "8.0 GT/s PCIe,16", func(text string) bool {
		speed, width, _ := strings.Cut(text, ",")
		link := ParsePCIeLink(speed, width)
		return link.Known() == (link.Gbps() > 0)
	})
}

func FuzzParseState(f *testing.F) {
	probetest.FuzzText(f, "4: ACTIVE", func(text string) bool { return slices.Contains(logicalStates, parseState(text, logicalStates)) })
}

func FuzzParseModeFile(f *testing.F) {
	probetest.FuzzText(f, "auto (ib)", func(text string) bool {
		set, sensed := ParseModeFile(text)
		return set.Name() != "" && probetest.Printable(sensed)
	})
}

func FuzzVersionCompare(f *testing.F) {
	probetest.FuzzText(f, "2.42.5000 2.9", func(text string) bool {
		a, b, _ := strings.Cut(text, " ")
		return Version(a).Compare(Version(b)) == -Version(b).Compare(Version(a))
	})
}
