package component

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/look"
)

// Doctor is the doctor's board: a ladder for each port.
type Doctor struct {
	look look.Look
	keys boardKeys
	list *List
	now  Situation
	// fix starts the fixing after the first survey.
	fix bool
	// mending is the step that ran last.
	mending string
}

// NewDoctor makes the board. With fix set, it starts to fix what it finds.
func NewDoctor(l look.Look, fix bool) *Doctor {
	return &Doctor{look: l, keys: newBoardKeys(), list: newList(l, false), fix: fix}
}

// cause is the worst finding on a ladder.
func cause(ladder survey.Ladder) (steps.Finding, steps.Status) {
	for _, status := range []steps.Status{steps.Failed, steps.Warn} {
		if i := slices.IndexFunc(ladder.Rungs, func(rung survey.LadderRung) bool { return rung.Status == status }); i >= 0 {
			return *ladder.Rungs[i].Finding, status
		}
	}
	return steps.Finding{}, steps.OK
}

func hasFault(ladder survey.Ladder) bool {
	_, status := cause(ladder)
	return status != steps.OK
}

// Show implements Board.
func (d *Doctor) Show(now Situation) {
	var items []item
	for _, ladder := range now.Current().Ladders() {
		_, status := cause(ladder)
		if now.Probing() {
			status = ""
		} else if status == steps.OK && len(ladder.Unread()) > 0 {
			status = steps.Unknown
		}
		items = append(items, item{status: status, label: ladder.Port})
	}
	if len(items) == 0 {
		items = []item{{status: noMark, label: text.T("This host")}}
	}
	d.now, d.list.items = now, items
}

// List implements Board.
func (d *Doctor) List() *List { return d.list }

// Step implements Board.
func (d *Doctor) Step() string { return d.mending }

// Follow implements Board.
func (d *Doctor) Follow(step string) { d.mending = step }

// Position implements Board.
func (*Doctor) Position() string { return text.T("doctor") }

// selected gives the ladder, and the finding to explain: the port's own, or with no port the host's first.
func (d *Doctor) selected() (ladder survey.Ladder, finding steps.Finding) {
	report := d.now.Current()
	if ladders := report.Ladders(); len(ladders) > 0 {
		ladder = ladders[min(d.list.cursor, len(ladders)-1)]
		finding, _ = cause(ladder)
	} else if findings := report.Findings(); len(findings) > 0 {
		finding = findings[0]
	}
	return ladder, finding
}

// Detail implements Board.
func (d *Doctor) Detail(width int) Content {
	ladder, finding := d.selected()
	var pending string
	if d.now.Phase != Idle {
		pending = d.now.Spinner
	}
	title, rungs := text.T("Doctor"), d.look.Ladder(ladder, width, pending)
	if ladder.Port != "" {
		title = text.F("%s: %s", ladder.Port, d.stateOf(ladder))
	}
	var verdict []string
	switch {
	case finding.Kind != nil:
		verdict = d.faultLines(finding, width)
	case d.now.Probing():
		verdict = d.now.BusyLines(width)
	default:
		verdict = d.noFaultLines(width)
	}
	return Content{Title: title, Lines: slices.Concat(d.now.Remarks(d.look, width), verdict, []string{""}, rungs)}
}

// stateOf agrees with the port strip, which can be newer than the ladder.
func (d *Doctor) stateOf(ladder survey.Ladder) string {
	for _, port := range d.now.Overview.Ports {
		if port.Label == ladder.Port {
			return port.State
		}
	}
	return ladder.State
}

func (d *Doctor) faultLines(finding steps.Finding, width int) []string {
	switch {
	case finding.Fixable():
		finding.Fix = text.T("Enter shows the plan that fixes this.")
	case finding.Kind.Watched:
		finding.Fix = text.Paragraph(finding.Fix, text.T("The port is being watched."))
	}
	if d.now.LacksFarEnd(finding) {
		finding.Fix = text.Paragraph(finding.Fix, offerOfPeer())
	}
	lines := append(d.look.Finding(finding, width, look.Voice{Full: true}), d.now.WaitLines(width)...)
	if d.now.Overview.NeedsRoot {
		advice := text.T("Without root the fabric cannot be asked, and nothing can be fixed. Start ibwizard with sudo for those.")
		lines = append(lines, look.Wrap("", advice, width)...)
	}
	return lines
}

// noFaultLines gives the all-clear only if no other port has a fault either.
func (d *Doctor) noFaultLines(width int) []string {
	findings := d.now.Report.Findings()
	lines := d.look.NoFault(d.now.Report, width)
	if slices.ContainsFunc(findings, look.IsFault) {
		lines = look.Wrap("", text.T("None of the faults that were found is on this port."), width)
	}
	for _, finding := range findings {
		if !look.IsFault(finding) {
			lines = append(lines, d.look.Finding(finding, width, look.Voice{})...)
		}
	}
	return lines
}

// EnterKey implements Board. It is on the help line only where there is something to fix.
func (d *Doctor) EnterKey() Key {
	switch _, finding := d.selected(); {
	case finding.Fixable():
		return d.keys.enter.OnLine(text.T("enter"), text.T("fix"))
	case d.now.LacksFarEnd(finding):
		return d.keys.enter.OnLine(text.T("enter"), text.T("add the other host"))
	}
	return d.keys.enter
}

// OtherKeys implements Board.
func (d *Doctor) OtherKeys() []Key { return []Key{d.keys.probe, d.keys.peer} }

// Press implements Board.
func (d *Doctor) Press(msg tea.KeyMsg) []Request {
	if d.list.press(msg) {
		return []Request{Dismiss{}}
	}
	switch _, finding := d.selected(); {
	case d.now.Phase != Idle:
		return nil
	case Pressed(msg, d.keys.enter) && finding.Fixable():
		return []Request{Mend{Finding: finding}}
	case Pressed(msg, d.keys.enter) && d.now.LacksFarEnd(finding):
		return []Request{AddPeer{}}
	}
	return d.keys.request(msg)
}

// Settle implements Board. At the start and after a fix, it moves from a sound port to one with a fault.
func (d *Doctor) Settle(work Settled) []Request {
	ladders := d.now.Report.Ladders()
	if _, finding := d.selected(); finding.Kind == nil && (work.First || work.Acted) {
		d.list.cursor = slices.IndexFunc(ladders, hasFault)
	}
	d.list.cursor = max(0, min(d.list.cursor, len(ladders)-1))
	if work.First && d.fix {
		d.fix = false
		return []Request{FixAll{}}
	}
	return nil
}
