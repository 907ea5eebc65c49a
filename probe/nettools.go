package probe

import (
	"regexp"
	"strconv"
	"strings"
)

var (
	iperfRate   = regexp.MustCompile(`(\d{1,12}(?:\.\d+)?) ([KMG]?)bits/sec`)
	qperfResult = regexp.MustCompile(`(?m)^\s*(bw|latency)\s*=\s*(\d{1,15}(?:\.\d+)?) (\S+)`)
	pingCounts  = regexp.MustCompile(`(\d+) packets transmitted, (\d+) (?:packets )?received`)
	pingAverage = regexp.MustCompile(`min/avg/max\S* = [\d.]+/(\d{1,9}(?:\.\d+)?)/`)
)

// ParseIperf reads the total from iperf 2 or iperf3: the last sum of the streams, as the receiver counted it.
func ParseIperf(text string) (gbps float64, ok bool) {
	summed := strings.Contains(text, "[SUM]")
	for line := range strings.Lines(text) {
		if match := iperfRate.FindStringSubmatch(line); match != nil && summed == strings.Contains(line, "[SUM]") {
			value, _ := strconv.ParseFloat(match[1], 64)
			gbps, ok = value/map[string]float64{"": 1e9, "K": 1e6, "M": 1e3, "G": 1}[match[2]], true
		}
	}
	return gbps, ok
}

// ParseQperf reads bandwidth and latency; 0 for one that is not there. qperf counts bytes, in powers of ten.
func ParseQperf(text string) (gbps, latencyUS float64) {
	for _, match := range qperfResult.FindAllStringSubmatch(text, -1) {
		value, _ := strconv.ParseFloat(match[2], 64)
		if match[1] == "bw" {
			gbps = value * 8 * map[string]float64{"bytes/sec": 1e-9, "KB/sec": 1e-6, "MB/sec": 1e-3, "GB/sec": 1}[match[3]]
		} else {
			latencyUS = value * map[string]float64{"ns": 1e-3, "us": 1, "ms": 1e3, "sec": 1e6}[match[3]]
		}
	}
	return gbps, latencyUS
}

// Pings is the summary of ping or ibping.
type Pings struct {
	Sent, Received int
	AverageUS      float64
}

// ParsePings reads that summary. ibping exits 0 even when nothing came back.
func ParsePings(text string) Pings {
	var pings Pings
	if match := pingCounts.FindStringSubmatch(text); match != nil {
		pings.Sent, _ = strconv.Atoi(match[1])
		pings.Received, _ = strconv.Atoi(match[2])
	}
	if match := pingAverage.FindStringSubmatch(text); match != nil {
		ms, _ := strconv.ParseFloat(match[1], 64)
		pings.AverageUS = ms * 1000
	}
	return pings
}
