package probe

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec/text"
)

// Sample is one row of a perftest table: a bandwidth or a latency.
type Sample struct {
	Bytes     int64
	Gbps      float64
	LatencyUS float64
}

// perftest's "MB/sec" is MiB/s.
const gbpsPerMiBps = 8.0 * (1 << 20) / 1e9

var decimal = regexp.MustCompile(`^\d{1,12}(\.\d+)?$`)

// gluedText is a message that follows the last number of a bandwidth row, before its line has ended.
var gluedText = regexp.MustCompile(`^((?:\s*[\d.]+\s){4}\s*\d+\.\d+)\s*[A-Za-z].*`)

// ParsePerftest reads the result table. Warnings can stand between its rows; of a repeated size the last counts.
func ParsePerftest(text string) []Sample {
	var samples []Sample
	// With its header cut off, a table is taken for what is asked for here: bandwidth in Gb/s.
	column, scale, latency := 3, 1.0, false
	for line := range strings.Lines(text) {
		words := strings.Fields(gluedText.ReplaceAllString(line, "$1"))
		if len(words) > 0 && words[0] == "#bytes" {
			column, scale, latency = 3, 1, strings.Contains(line, "[usec]")
			switch {
			case strings.Contains(line, "t_typical"):
				column = 4
			case latency:
				column = 2
			case containsAny(line, "MB/sec", "MiB/sec"):
				scale = gbpsPerMiBps
			}
			continue
		}
		if len(words) <= column || slices.ContainsFunc(words, func(word string) bool { return !decimal.MatchString(word) }) {
			continue
		}
		bytes, _ := strconv.ParseInt(words[0], 10, 64)
		value, _ := strconv.ParseFloat(words[column], 64)
		sample := Sample{Bytes: bytes, Gbps: value * scale}
		if latency {
			sample = Sample{Bytes: bytes, LatencyUS: value}
		}
		samples = append(slices.DeleteFunc(samples, func(s Sample) bool { return s.Bytes == bytes }), sample)
	}
	return samples
}

// TestFailure is a known way in which a test tool fails. Their exit codes do not tell these apart.
type TestFailure string

// The failures.
const (
	NoDevice       TestFailure = "no-device"
	PortNotActive  TestFailure = "port-not-active"
	CannotConnect  TestFailure = "cannot-connect"
	CannotListen   TestFailure = "cannot-listen"
	CannotRegister TestFailure = "cannot-register"
	BadGID         TestFailure = "bad-gid"
	NoPath         TestFailure = "no-path"
	EndsDiffer     TestFailure = "ends-differ"
	CannotQuery    TestFailure = "cannot-query"
)

var testFailures = []struct {
	failure TestFailure
	texts   []string
}{
	{NoDevice, []string{"Did not detect devices", "IB device", "No RDMA devices", "failed to find any InfiniBand"}},
	{PortNotActive, []string{"state is Init", "state is Down", "state is Armed"}},
	{CannotListen, []string{"Couldn't listen to port", "Address already in use", "unable to bind to listen port"}},
	{CannotRegister, []string{"Couldn't allocate MR", "failed to allocate memory region"}},
	{BadGID, []string{"to RTR"}},
	{CannotQuery, []string{"Failed to query device capabilities"}},
	{EndsDiffer, []string{"Failed status 9:", "Failed status 10:", "not compatible with versions", "Failed to negotiate parameters"}},
	{NoPath, []string{"Completion with error", "Failed status", "RDMA_CM_EVENT_ADDR_ERROR",
		"RDMA_CM_EVENT_ROUTE_ERROR", "RDMA_CM_EVENT_UNREACHABLE"}},
	{CannotConnect, []string{"Couldn't connect to", "unable to connect to server", "connect failed", "failed to connect"}},
}

// ParseTestFailure finds the first cause in a test tool's output, and the line that shows it.
func ParseTestFailure(printed string) (TestFailure, string) {
	for _, known := range testFailures {
		for line := range strings.Lines(printed) {
			if containsAny(line, known.texts...) {
				return known.failure, strings.TrimSpace(text.Clean(line))
			}
		}
	}
	return "", ""
}
