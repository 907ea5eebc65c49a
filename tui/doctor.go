package tui

import (
	"context"
	"slices"

	"ibwizard/steps/engine/survey"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/steps"
	"ibwizard/tui/look"
)

// doctor is the doctor's board: a ladder for each port.
type doctor struct{ *model }

// cause is the worst finding on a ladder.
func cause(ladder survey.Ladder) (steps.Finding, steps.Status) {
	for _, status := range []steps.Status{steps.Failed, steps.Warn} {
		if i := slices.IndexFunc(ladder.Rungs, func(rung survey.LadderRung) bool { return rung.Status == status }); i >= 0 {
			return *ladder.Rungs[i].Finding, status
		}
	}
	return steps.Finding{}, steps.OK
}

func (d *doctor) items() []item {
	var items []item
	for _, ladder := range d.current().Ladders() {
		_, status := cause(ladder)
		if d.probing() {
			status = ""
		} else if status == steps.OK && len(ladder.Unread()) > 0 {
			status = steps.Unknown
		}
		items = append(items, item{status: status, label: ladder.Port})
	}
	if len(items) == 0 {
		return []item{{status: noMark, label: "This host"}}
	}
	return items
}

func (*doctor) position() string { return "doctor" }

// selected gives the ladder, and the finding to explain: the port's own, or with no port the host's first.
func (d *doctor) selected() (survey.Ladder, steps.Finding) {
	report := d.current()
	ladders := report.Ladders()
	if len(ladders) == 0 {
		return survey.Ladder{}, append(report.Findings(), steps.Finding{})[0]
	}
	ladder := ladders[min(d.cursor, len(ladders)-1)]
	finding, _ := cause(ladder)
	return ladder, finding
}

func (d *doctor) page(width int) (string, []string) {
	ladder, finding := d.selected()
	pending := ""
	if !d.idle() {
		pending = d.spinner.View()
	}
	title, lines := "Doctor", append(d.problemLines(width, ""), d.Look.Ladder(ladder, width, pending)...)
	if ladder.Port != "" {
		title, lines = ladder.Port+": "+d.stateOf(ladder), append(lines, "")
	}
	switch {
	case finding.Kind == nil && d.probing():
		return title, append(lines, d.looking(width)...)
	case finding.Kind == nil:
		lines = append(lines, d.noFaultHere(width)...)
		for _, info := range steps.Where(d.report.Findings(), func(f steps.Finding) bool { return f.Severity == steps.Info }) {
			lines = append(lines, d.Look.Finding(info, width, false)...)
		}
		return title, lines
	case finding.Fixable():
		finding.Fix = "Enter shows the plan that fixes this."
	case finding.Kind.Watched:
		finding.Fix += " The port is being watched."
	}
	lines = append(lines, d.Look.Finding(finding, width, true)...)
	if len(d.waits) > 0 {
		lines = append(lines, d.looking(width)...)
	}
	if d.overview.NeedsRoot {
		lines = append(lines, look.Wrap("", "Without root the fabric cannot be asked, and nothing can be fixed. Start ibwizard with sudo for those.", width)...)
	}
	return title, lines
}

// stateOf agrees with the port strip, which can be newer than the ladder.
func (d *doctor) stateOf(ladder survey.Ladder) string {
	for _, port := range d.overview.Ports {
		if port.Label == ladder.Port {
			return port.State
		}
	}
	return ladder.State
}

// noFaultHere does not speak for the other ports.
func (d *doctor) noFaultHere(width int) []string {
	faulty := slices.ContainsFunc(d.report.Findings(), func(f steps.Finding) bool { return f.Severity != steps.Info })
	if faulty {
		return look.Wrap("", "None of the faults that were found is on this port.", width)
	}
	return d.Look.NoFault(d.report, width)
}

func (d *doctor) action() string {
	if _, finding := d.selected(); finding.Fixable() {
		return "fix"
	}
	return ""
}

func (d *doctor) enter() tea.Cmd {
	_, finding := d.selected()
	if !finding.Fixable() {
		return nil
	}
	return d.work(true, func(ctx context.Context) error { return d.engine.Mend(ctx, finding) })
}

func (d *doctor) settled(first bool) tea.Cmd {
	ladders := d.report.Ladders()
	if _, finding := d.selected(); finding.Kind == nil && (first || d.acting) {
		d.cursor = max(0, slices.IndexFunc(ladders, func(ladder survey.Ladder) bool {
			_, status := cause(ladder)
			return status != steps.OK
		}))
	}
	d.cursor = min(d.cursor, max(0, len(ladders)-1))
	if first && d.Fix {
		return d.work(true, func(ctx context.Context) error {
			_, err := d.engine.Fix(ctx)
			return err
		})
	}
	return nil
}
