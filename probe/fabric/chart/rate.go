package chart

import (
	"fmt"
	"slices"

	"ibwizard/exec/text"
)

// Rate is a link's speed. The zero value is "no link, or unknown".
type Rate struct {
	// Gbps is the nominal figure. QDR and FDR10 both say 40, and carry different amounts.
	Gbps  float64
	Lanes int
	// Name is empty for Ethernet.
	Name string
}

type laneSpeed struct {
	name          string
	nominal, data float64
}

// laneSpeeds is slowest first, in Gb/s.
var laneSpeeds = []laneSpeed{
	{"SDR", 2.5, 2}, {"DDR", 5, 4}, {"QDR", 10, 8}, {"FDR10", 10, 10}, {"FDR", 14, 14.0625 * 64 / 66},
	{"EDR", 25, 25}, {"HDR", 50, 50}, {"NDR", 100, 100}, {"XDR", 200, 200},
}

func laneSpeedOf(name string) (laneSpeed, bool) {
	i := slices.IndexFunc(laneSpeeds, func(s laneSpeed) bool { return s.name == name })
	return laneSpeeds[max(i, 0)], i >= 0
}

// RateOf builds an InfiniBand rate. It is unknown for any other name than those of the speeds.
func RateOf(name string, lanes int) Rate {
	speed, known := laneSpeedOf(name)
	if !known {
		return Rate{}
	}
	return Rate{Gbps: speed.nominal * float64(lanes), Lanes: lanes, Name: name}
}

// DataGbps is the rate after line coding.
func (r Rate) DataGbps() float64 {
	if speed, known := laneSpeedOf(r.Name); known {
		return speed.data * float64(r.Lanes)
	}
	return r.Gbps
}

func (r Rate) String() string {
	switch {
	case r.Gbps == 0:
		return text.T("rate unknown")
	case r.Name == "":
		return fmt.Sprintf("%g Gb/s", r.Gbps)
	case r.Lanes != 4:
		return fmt.Sprintf("%g Gb/s %dX %s", r.Gbps, r.Lanes, r.Name)
	}
	return fmt.Sprintf("%g Gb/s %s", r.Gbps, r.Name)
}

// Below reports a known rate that carries less than another.
func (r Rate) Below(other Rate) bool { return r.Gbps > 0 && r.DataGbps() < other.DataGbps() }
