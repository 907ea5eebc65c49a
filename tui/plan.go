package tui

import (
	"regexp"
	"strconv"

	"github.com/charmbracelet/bubbles/progress"
	"github.com/muesli/termenv"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/tui/look"
)

// planView is a plan on the screen, before and while it runs.
type planView struct {
	engine.Proposed
	// current is -1 until it starts. done counts the changes that have ended well.
	current, done int
}

// planLines also returns the line of the change in hand, to keep that in view.
func (m *model) planLines(width int) (lines []string, focus int) {
	if m.plan.current < 0 {
		for _, warning := range m.plan.Warnings {
			lines = append(lines, look.Wrap(m.Look.Mark(steps.Warn)+" ", warning, width)...)
		}
	}
	lines = append(lines, m.Look.Bold("Plan"))
	for i, change := range m.plan.Plan {
		mark := m.Look.Mark("")
		if i < m.plan.done {
			mark = m.Look.Mark(steps.OK)
		} else if i == m.plan.current {
			mark = m.spinner.View()
		}
		lines = append(lines, look.Wrap(" "+mark+" ", look.Title(change), width)...)
		// A file that exists is the user's, so its diff is not a key away.
		if write, edits := change.Op.(exec.WriteFile); edits && write.Before != nil && m.plan.current < 0 {
			for _, line := range m.Look.Diff(change)[2:] {
				lines = append(lines, "     "+line)
			}
		}
		if i == m.plan.current {
			lines = append(lines, m.progressBar(width-3)...)
			focus = len(lines)
		}
	}
	return lines, focus
}

var percent = regexp.MustCompile(`(\d{1,3})%\s*$`)

// progressBar is there while the command in hand redraws a percentage.
func (m *model) progressBar(width int) []string {
	streams, _ := m.bridge.console.snapshot(1)
	if !streams[0].partial {
		return nil
	}
	match := percent.FindStringSubmatch(streams[0].lines[0])
	if match == nil {
		return nil
	}
	share, _ := strconv.Atoi(match[1])
	options := []progress.Option{progress.WithWidth(width), progress.WithSolidFill(string(look.Green)),
		progress.WithFillCharacters([]rune(m.Look.Pick("█", "#"))[0], []rune(m.Look.Pick("░", "-"))[0])}
	if !m.Look.Colour {
		options = append(options, progress.WithColorProfile(termenv.Ascii))
	}
	return []string{"   " + progress.New(options...).ViewAs(float64(share)/100)}
}

// commands is the plan as it will run: each shell line, or for a file its diff.
func (m *model) commands() []string {
	var lines []string
	for _, change := range m.plan.Plan {
		if diff := m.Look.Diff(change); len(diff) > 0 {
			lines = append(lines, diff...)
		} else {
			lines = append(lines, "$ "+text.Clean(change.Shell()))
		}
	}
	return lines
}
