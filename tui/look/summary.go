package look

import (
	"slices"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/lang"
)

// Summary writes what the user now has, and then what is left to do.
func (l Look) Summary(report survey.Report, sketch survey.Sketch, width int) []string {
	lines := l.possessions(report, sketch, width)
	for _, step := range report.Steps {
		if step.TookEffect {
			lines = append(lines, l.TookEffect(step, width)...)
		}
		if step.Status.Worse(steps.Unknown) && !report.HeldByReboot(step) {
			lines = append(lines, Wrap(l.Mark(step.Status)+" ", StepResult(step), width)...)
		}
	}
	if report.ExitCode() == survey.ExitOK {
		lines = append(lines, l.nothingLeft(report, width)...)
	}
	for _, line := range Pending(report) {
		lines = append(lines, Wrap("", line, width)...)
	}
	return lines
}

// TookEffect tells that the reboot has done what a step waited for.
func (l Look) TookEffect(step survey.Outcome, width int) []string {
	return Wrap(l.Mark(steps.OK)+" ", text.F("%s: the change took effect with the reboot.", text.T(step.Title)), width)
}

// Parting is the summary that stays on the terminal when the wizard ends.
func (l Look) Parting(report survey.Report, sketch survey.Sketch, width int) []string {
	return append(l.Summary(report, sketch, width), Changes(report, width)...)
}

// Changes says whether the run has changed anything, and where to read more.
func Changes(report survey.Report, width int) []string {
	changes := text.T("Nothing was changed.")
	if report.Changed {
		changes = text.F("`%s` shows what was changed.", report.Env.Command("undo", "--list"))
	}
	var lines []string
	for _, line := range append([]string{changes}, afterwords(report)...) {
		lines = append(lines, Wrap("", line, width)...)
	}
	return lines
}

func (l Look) possessions(report survey.Report, sketch survey.Sketch, width int) []string {
	addresses, rate, measured, limit := text.T("Addresses"), text.T("Link"), text.T("Measured"), text.T("Limit")
	column := columnFor(0, addresses, rate, measured, limit) + 1
	var lines []string
	row := func(label, value string) {
		if value != "" {
			lines = append(lines, Wrap(l.Faint(Pad(label, column)), value, width)...)
		}
	}
	var held, rates []string
	for _, port := range report.Env.AllPorts() {
		for _, address := range sketch[port.ID].Addresses {
			held = append(held, text.F("%s on %s", l.Bold(address.String()), text.Clean(hostOrInterface(report, port.ID.Host, sketch[port.ID]))))
		}
		if port = report.Latest(port); port.Linked() && port.Layer != "" {
			described := text.F("%s at %s", port.Layer.Name(), port.Rate)
			if mtu := sketch[port.ID].MTU; len(sketch[port.ID].Addresses) > 0 {
				described = text.F("%s at %s, MTU %d", port.Layer, port.Rate, mtu)
			}
			if !slices.Contains(rates, described) {
				rates = append(rates, described)
			}
		}
	}
	row(addresses, text.Series(held))
	row(rate, text.Clauses(rates...))
	best := steps.First(report.Measurements(), func(m steps.Measurement) bool { return m.OK && m.Gbps > 0 && !m.Sweep })
	if best.OK {
		row(measured, l.measuredBar(best, width-column))
	}
	if best.ExpectedGbps > 0 {
		row(limit, text.Paragraph(text.F("About %.1f Gb/s, an estimate.", best.ExpectedGbps), lang.Sentence(text.Clean(best.Verdict))))
	}
	return lines
}

func hostOrInterface(report survey.Report, host string, port survey.PortSketch) string {
	switch {
	case len(report.Env.Hosts) == 1:
		return port.Netdev
	case host == "":
		return report.Env.Hosts[0].Hostname()
	}
	return host
}

func (l Look) measuredBar(m steps.Measurement, width int) string {
	const widest, forFigure = 60, 13
	figure := l.Bold(text.F("%.1f Gb/s", m.Gbps))
	if m.ExpectedGbps == 0 {
		return figure
	}
	room := max(1, min(widest, width-forFigure))
	cells := int(float64(room) * min(1, m.Gbps/m.ExpectedGbps))
	return l.Paint(Green, strings.Repeat(l.Pick("█", "#"), cells)) + l.Faint(strings.Repeat(l.Pick("░", "."), room-cells)) + " " + figure
}
