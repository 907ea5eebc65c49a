package probe

import (
	"regexp"
	"strconv"
	"strings"

	"ibwizard/exec"
)

// LinkDiagnosis is the firmware's own account of a port, from ConnectX-4 on.
type LinkDiagnosis struct {
	State, Speed, Width, CableSpeeds string
	// Opcode is 0 where the firmware sees no problem.
	Opcode         int
	Recommendation string
	Cable          Cable
}

// The firmware's opcodes for a port that was switched off, and for an empty cage.
const OpcodeShutDown, OpcodeNoCable = 1, 1024

// ParseMlxlink reads mlxlink's report. It can hold an error after valid data.
func ParseMlxlink(text string) (LinkDiagnosis, bool) {
	values := fields(text)
	opcode, err := strconv.Atoi(values["Status Opcode"])
	diagnosis := LinkDiagnosis{
		State: values["State"], Speed: values["Speed"], Width: values["Width"], Opcode: opcode, Recommendation: values["Recommendation"],
		CableSpeeds: values["Supported Cable Speed"] + values["Supported Cable Speed (Ext.)"],
	}
	diagnosis.Cable = cableInMlxlink(values, diagnosis.CableSpeeds)
	return diagnosis, err == nil
}

var (
	speedInList   = regexp.MustCompile(`\b([A-Z]DR(?:10)?|(\d+)G)(?:\b|_)`)
	leadingFigure = regexp.MustCompile(`^-?\d+(\.\d+)?`)
)

// cableInMlxlink reads the section that -m adds. The rating comes from a list such as "0x0000001f (FDR,FDR10,QDR)".
func cableInMlxlink(values map[string]string, speeds string) Cable {
	word := func(key string) string { return strings.TrimPrefix(values[key], "N/A") }
	number := func(key string) float64 {
		parsed, _ := strconv.ParseFloat(leadingFigure.FindString(values[key]), 64) // the limits may follow it
		return parsed
	}
	cable := Cable{Maker: word("Vendor Name"), Part: word("Vendor Part Number")}
	switch kind := values["Cable Type"]; {
	case strings.HasPrefix(kind, "Passive copper"):
		cable.Kind = PassiveCopper
	case strings.HasPrefix(kind, "Active cable"):
		cable.Kind = ActiveCable
	case strings.HasPrefix(kind, "Optical Module"):
		cable.Kind = Transceiver
	}
	if cable.Kind != Transceiver {
		cable.Metres = number("Transfer Distance [m]")
	}
	if cable.Kind != PassiveCopper {
		cable.Celsius = number("Temperature [C]")
	}
	for _, match := range speedInList.FindAllStringSubmatch(speeds, -1) {
		gbps, _ := strconv.Atoi(match[2])
		cable.EthernetGbps = max(cable.EthernetGbps, gbps)
		if known := RateOf(match[1], 1).Gbps > 0; known && (cable.InfiniBand == "" || cable.RatedBelow(Rate{Name: match[1]})) {
			cable.InfiniBand = match[1]
		}
	}
	return cable
}

// Diagnosis asks mlxlink, where it can.
func (p *Port) Diagnosis() (LinkDiagnosis, bool) {
	if p.Card.Model.Family != Mlx5 {
		return LinkDiagnosis{}, false
	}
	tools, err := p.Card.Access()
	if err != nil || tools.Link == "" {
		return LinkDiagnosis{}, false
	}
	return ParseMlxlink(p.Host().Query(exec.Run(tools.Link, "-d", p.ID.PCI, "-m")).Text)
}
