package probe

import (
	"regexp"
	"strconv"

	"ibwizard/probe/fabric/chart"
)

// Rate is a link's speed. The zero value is "no link, or unknown".
type Rate = chart.Rate

// RateOf builds an InfiniBand rate.
func RateOf(name string, lanes int) Rate { return chart.RateOf(name, lanes) }

var ratePattern = regexp.MustCompile(`^(\d{1,4}(?:\.\d)?) Gb/sec \((\d{1,2})X ?(\w*)\)`)

// ParseRate reads sysfs text such as "56 Gb/sec (4X FDR)". Old kernels leave out "SDR".
func ParseRate(value string) Rate {
	match := ratePattern.FindStringSubmatch(value)
	if match == nil {
		return Rate{}
	}
	gbps, _ := strconv.ParseFloat(match[1], 64)
	lanes, _ := strconv.Atoi(match[2])
	if match[3] == "" {
		match[3] = "SDR"
	}
	return Rate{Gbps: gbps, Lanes: lanes, Name: match[3]}
}
