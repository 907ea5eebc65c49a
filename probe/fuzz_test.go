package probe

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// fuzzText holds a parser to a property, for the sample and all that grows from it.
func fuzzText(f *testing.F, sample string, holds func(text string) bool) {
	f.Add(sample)
	f.Add(strings.ReplaceAll(sample, " ", " \x1b[2J\a"))
	f.Fuzz(func(t *testing.T, text string) {
		if !holds(text) {
			t.Errorf("the property does not hold for %q", text)
		}
	})
}

func printable(values ...any) bool {
	content := fmt.Sprint(values...)
	return text.Clean(content) == content
}

func measurable(numbers ...float64) bool {
	return !slices.ContainsFunc(numbers, func(n float64) bool { return n < 0 || math.IsNaN(n) || math.IsInf(n, 0) })
}

func FuzzParseFlintQuery(f *testing.F) {
	fuzzText(f, flintSample, func(text string) bool {
		firmware, err := ParseFlintQuery(exec.Output{Text: text})
		return printable(firmware, err) && (err == nil) == (firmware.Version != "")
	})
}

func FuzzParseFlintVerify(f *testing.F) {
	fuzzText(f, "FW image verification succeeded", func(text string) bool {
		_, err := ParseFlintVerify(exec.Output{Text: text + "wrong CRC"})
		_, plainErr := ParseFlintVerify(exec.Output{Text: text})
		return err != nil && printable(plainErr)
	})
}

func FuzzToolError(f *testing.F) {
	fuzzText(f, "-E- PSID mismatch", func(text string) bool {
		err := ToolError(exec.Output{Text: text, Exit: 1})
		return err != nil && printable(err)
	})
}

func FuzzParseToolVersion(f *testing.F) {
	fuzzText(f, "mst, mft 4.22.1-11", func(text string) bool {
		suite, version := ParseToolVersion(text)
		return (suite == "") == (version == "") && printable(version)
	})
}

func FuzzParseSettings(f *testing.F) {
	fuzzText(f, settingsSample, func(text string) bool { return printable(ParseSettings(text)) })
}

func FuzzParseMSTStatus(f *testing.F) {
	fuzzText(f, mstSample, func(text string) bool { return printable(ParseMSTStatus(text)) })
}

func FuzzParseMlxlink(f *testing.F) {
	fuzzText(f, mlxlinkSample, func(text string) bool { return printable(ParseMlxlink(text)) })
}

func FuzzParseKernelLog(f *testing.F) {
	fuzzText(f, kernelSample, func(text string) bool { return printable(ParseKernelLog(text)) })
}

func FuzzParseOpenSMLog(f *testing.F) {
	fuzzText(f, opensmSample, func(text string) bool { return printable(ParseOpenSMLog(text)) })
}

func FuzzParseOFEDVersion(f *testing.F) {
	fuzzText(f, "MLNX_OFED_LINUX-5.8-1.0.1.1:", func(text string) bool { return printable(ParseOFEDVersion(text)) })
}

func FuzzParseOFEDReport(f *testing.F) {
	fuzzText(f, ofedSample, func(text string) bool {
		report := ParseOFEDReport(text)
		isOption := func(name string) bool { return strings.HasPrefix(name, "-") }
		return printable(report) && !slices.ContainsFunc(slices.Concat(report.MissingPackages, report.Dependants), isOption)
	})
}

func FuzzParsePerftest(f *testing.F) {
	fuzzText(f, tableSample, func(text string) bool {
		return !slices.ContainsFunc(ParsePerftest(text), func(s Sample) bool { return !measurable(s.Gbps, s.LatencyUS) })
	})
}

func FuzzParseTestFailure(f *testing.F) {
	fuzzText(f, "Port number 1 state is Down now", func(text string) bool { return printable(ParseTestFailure(text)) })
}

func FuzzParseIperf(f *testing.F) {
	fuzzText(f, iperfSample, func(text string) bool { gbps, _ := ParseIperf(text); return measurable(gbps) })
}

func FuzzParseQperf(f *testing.F) {
	fuzzText(f, qperfSample, func(text string) bool { return measurable(ParseQperf(text)) })
}

func FuzzParsePings(f *testing.F) {
	fuzzText(f, pingSample, func(text string) bool { return measurable(ParsePings(text).AverageUS) })
}

func FuzzParseShellVariables(f *testing.F) {
	fuzzText(f, shellSample, func(text string) bool { return printable(ParseShellVariables(text)) })
}

func FuzzParseSSHConnection(f *testing.F) {
	fuzzText(f, "fe80::1%eth0 5000 10.0.0.1 22", func(text string) bool { return printable(ParseSSHConnection(text)) })
}

func FuzzMountServer(f *testing.F) {
	fuzzText(f, "10.0.0.3@o2ib:/fs", func(text string) bool {
		server := mountServer(text, text)
		return !server.Is4() || strings.Contains(text, server.String())
	})
}

func FuzzParseGUID(f *testing.F) {
	fuzzText(f, firstGUID, func(text string) bool { return ParseGUID(ParseGUID(text).String()) == ParseGUID(text) })
}

func FuzzParseRate(f *testing.F) {
	fuzzText(f, "56 Gb/sec (4X FDR)", func(text string) bool { rate := ParseRate(text); return printable(rate) && measurable(rate.DataGbps()) })
}

func FuzzParsePCIeLink(f *testing.F) {
	fuzzText(f, "8.0 GT/s PCIe,16", func(text string) bool {
		speed, width, _ := strings.Cut(text, ",")
		link := ParsePCIeLink(speed, width)
		return link.Known() == (link.Gbps() > 0)
	})
}

func FuzzParseState(f *testing.F) {
	fuzzText(f, "4: ACTIVE", func(text string) bool { return slices.Contains(logicalStates, parseState(text, logicalStates)) })
}

func FuzzParseModeFile(f *testing.F) {
	fuzzText(f, "auto (ib)", func(text string) bool {
		set, sensed := ParseModeFile(text)
		return set.Name() != "" && printable(sensed)
	})
}

func FuzzVersionCompare(f *testing.F) {
	fuzzText(f, "2.42.5000 2.9", func(text string) bool {
		a, b, _ := strings.Cut(text, " ")
		return Version(a).Compare(Version(b)) == -Version(b).Compare(Version(a))
	})
}

func FuzzParseReply(f *testing.F) {
	fuzzText(f, string(make([]byte, UmadHeaderSize+packetSize)), func(text string) bool {
		data, err := ParseReply([]byte(text))
		return err != nil || (len(data) == 64 && printable(ParseDescription(data)))
	})
}
