package look

import (
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/lang"
)

// SeverityMark is Mark for a finding.
func (l Look) SeverityMark(severity steps.Severity) string {
	switch severity {
	case steps.Error:
		return l.Mark(steps.Failed)
	case steps.Warning:
		return l.Mark(steps.Warn)
	}
	return l.Faint("i")
}

// Voice is how much is said of a finding, and in what tone.
type Voice struct {
	// Full adds what was expected, and why it matters. It is the doctor's voice, in which work to do is a fault too.
	Full bool
	// Printed output has the finding's code on its first line, for a search.
	Printed bool
}

// findingMark shows what a step's plan mends as work to do, unless the doctor speaks.
func (l Look) findingMark(finding steps.Finding, voice Voice) string {
	if finding.Fixable() && !voice.Full {
		return l.Mark(steps.Todo)
	}
	return l.SeverityMark(finding.Severity)
}

// Finding writes the cause, what was seen and the fix. An info stays short.
func (l Look) Finding(finding steps.Finding, width int, voice Voice) []string {
	headline, full := lang.Sentence(finding.Summary), voice.Full
	if voice.Printed {
		headline += " " + l.Faint("["+finding.Kind.Code+"]")
	}
	lines := Wrap(l.findingMark(finding, voice)+" ", headline, width)
	if finding.Severity == steps.Info {
		return lines
	}
	seen, expected, fix, why := text.T("seen"), text.T("expected"), text.T("fix"), text.T("why")
	column := columnFor(0, seen, expected, fix, why)
	field := func(label, value string) {
		if value != "" {
			lines = append(lines, Wrap("  "+l.Faint(Pad(label, column)), value, width)...)
		}
	}
	if !voice.Printed { // the screen may have room for little more
		field(fix, finding.Fix)
	}
	for _, evidence := range finding.Evidence {
		field(seen, evidence)
		seen = ""
	}
	if full {
		field(expected, finding.Expected)
	}
	if voice.Printed {
		field(fix, finding.Fix)
	}
	if full {
		field(why, text.T(finding.Kind.Cause))
	}
	if full && !voice.Printed {
		field(text.T("code"), finding.Kind.Code)
	}
	return lines
}

// Ladder writes one port's rungs. Those that have not been read get the pending mark.
func (l Look) Ladder(ladder survey.Ladder, width int, pending string) []string {
	column := 15
	for _, rung := range ladder.Rungs {
		column = columnFor(column, rung.Name)
	}
	var lines []string
	for _, rung := range ladder.Rungs {
		mark, state := l.Mark(rung.Status), text.Clean(rung.Text)
		if rung.Status == steps.Unknown && pending != "" {
			mark = pending
		} else if rung.Status == steps.Unknown {
			state = l.Faint(text.T("not known"))
		}
		if rung.Finding != nil {
			state = l.Shorten(state, width-column-2) // it follows in full
		}
		lines = append(lines, Wrap(mark+" "+Pad(rung.Name, column), state, width)...)
	}
	return lines
}

// Host names the host, its system and its cards.
func (l Look) Host(overview survey.Overview) string {
	return text.Clean(strings.Join(overview.Host, l.Pick(" · ", " | ")))
}

// StepResult names a step, with its summary.
func StepResult(step survey.Outcome) string {
	return text.F("%s: %s", text.T(step.Title), step.Summary)
}

// Details writes a result's figures and explanations.
func (l Look) Details(result steps.Result, width int) []string {
	var lines []string
	if result.TookEffect {
		lines = Wrap(l.Mark(steps.OK)+" ", text.T("The change took effect with the reboot."), width)
	}
	for _, figure := range result.Figures {
		lines = append(lines, l.Figure(figure, width)...)
	}
	for _, detail := range result.Details {
		words := strings.TrimLeft(detail, " ")
		lines = append(lines, Wrap(strings.TrimSuffix(detail, words), words, width)...)
	}
	return append(lines, result.ToPaste...)
}

// Diff colours a change's effect on a file.
func (l Look) Diff(change exec.Change) []string { return l.colourDiff(exec.Diff(change.Op)) }

func (l Look) colourDiff(diff string) []string {
	var lines []string
	for line := range strings.Lines(diff) {
		switch line = strings.TrimSuffix(line, "\n"); {
		case strings.HasPrefix(line, "+"):
			line = l.Paint(Green, line)
		case strings.HasPrefix(line, "-"):
			line = l.Paint(Red, line)
		}
		lines = append(lines, line)
	}
	return lines
}

// Title names a change, with its host if that is not this one.
func Title(change exec.Change) string { return text.Clean(text.OnHost(change.Host, change.Title)) }

var keepWithin = text.Plural(
	"Run `%[2]s` within %[1]d second, or the change is taken back.",
	"Run `%[2]s` within %[1]d seconds, or the change is taken back.",
)

// Closing says what is left to do after the work: a reboot, a revert that is pending, and where the log is.
func Closing(report survey.Report) []string { return append(Pending(report), afterwords(report)...) }

// Pending says what waits for the user: a change to keep, a job to sit out, or a reboot.
func Pending(report survey.Report) []string {
	var lines []string
	if report.RevertIn > 0 {
		keep := "ibwizard keep"
		if report.RevertPeer != "" {
			keep = exec.Quote("ibwizard", "keep", "--peer", text.Clean(report.RevertPeer))
		}
		lines = append(lines, keepWithin.F(int(report.RevertIn.Seconds()), keep))
	}
	switch {
	case report.Running != "":
		lines = append(lines, lang.Sentence(text.F(
			"%s is still running, apart from this program. Do not reboot; `ibwizard status` shows when it has ended.", report.Running)))
	case len(report.WaitingForReboot()) > 0:
		lines = append(lines, text.T("A reboot is needed. Start ibwizard again afterwards, and it says whether the change took effect."))
	}
	return lines
}

func afterwords(report survey.Report) []string {
	var lines []string
	if oneEnd := report.SawOneEnd(); oneEnd != "" {
		lines = append(lines, text.Clean(oneEnd))
	}
	if report.LogPath != "" {
		lines = append(lines, text.F("The log is %s.", report.LogPath))
	}
	return lines
}
