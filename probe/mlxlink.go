package probe

import (
	"strconv"

	"ibwizard/exec"
)

// LinkDiagnosis is the firmware's own account of a port, from ConnectX-4 on.
type LinkDiagnosis struct {
	State, Speed, Width, CableSpeeds string
	// Opcode is 0 where the firmware sees no problem.
	Opcode         int
	Recommendation string
}

// ParseMlxlink reads mlxlink's report. It can hold an error after valid data.
func ParseMlxlink(text string) (LinkDiagnosis, bool) {
	values := fields(text)
	opcode, err := strconv.Atoi(values["Status Opcode"])
	return LinkDiagnosis{
		State: values["State"], Speed: values["Speed"], Width: values["Width"], Opcode: opcode, Recommendation: values["Recommendation"],
		CableSpeeds: values["Supported Cable Speed"] + values["Supported Cable Speed (Ext.)"],
	}, err == nil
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
	return ParseMlxlink(p.Host().Query(exec.Run(tools.Link, "-d", p.ID.PCI)).Text)
}
