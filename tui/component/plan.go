package component

import (
	"regexp"
	"strconv"

	"github.com/charmbracelet/bubbles/progress"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/tui/look"
)

// Plan is a plan on the screen, before and while it runs.
type Plan struct {
	look     look.Look
	keys     struct{ run, decline, commands Key }
	console  *Console
	proposed engine.Proposed
	// current is -1 until it starts. done counts the changes that have ended well.
	current, done int
}

// NewPlan shows a proposal. The progress of its commands comes from the console.
func NewPlan(l look.Look, proposed engine.Proposed, console *Console) *Plan {
	plan := &Plan{look: l, console: console, proposed: proposed, current: -1}
	plan.keys.run = Bind("enter", "y", "是").OnLine(text.T("enter"), text.T("run the plan"))
	plan.keys.decline = Bind("esc", "n", "s", "否").OnLine(text.T("esc"), text.T("back"))
	plan.keys.commands = Bind("d").OnLine("d", text.T("commands and diffs"))
	return plan
}

// Keys lists the keys for its approval.
func (p *Plan) Keys() []Key { return []Key{p.keys.run, p.keys.decline, p.keys.commands} }

// Press is for while the plan waits for approval.
func (p *Plan) Press(msg tea.KeyMsg) []Request {
	switch {
	case Pressed(msg, p.keys.run):
		return []Request{Answer{}}
	case Pressed(msg, p.keys.decline):
		return []Request{Answer{Err: steps.ErrDeclined}}
	case Pressed(msg, p.keys.commands):
		return []Request{Open{Output}}
	}
	return nil
}

// Follow notes the start and the end of each change.
func (p *Plan) Follow(event engine.Event) {
	switch event := event.(type) {
	case engine.Started:
		p.current = event.Index
	case engine.Finished:
		if event.Err == nil {
			p.done = event.Index + 1
		}
	}
}

// Running reports that a change is in hand.
func (p *Plan) Running() bool { return p.current >= p.done }

// Measuring reports that the change in hand is a test between two ends.
func (p *Plan) Measuring() bool {
	if !p.Running() {
		return false
	}
	_, paired := p.proposed.Plan[p.current].Op.(interface{ Lines() []string })
	return paired
}

// Lines draws the plan. focus is the line after the change in hand, and 0 before the start.
func (p *Plan) Lines(spinner string, width int) (lines []string, focus int) {
	started := p.current >= 0
	if !started {
		lines = p.warningLines(width)
	}
	heading := text.T("Plan")
	if p.proposed.Undoes {
		heading = text.T("Plan to take this step's action back")
	}
	lines = append(lines, p.look.Bold(heading))
	for i, change := range p.proposed.Plan {
		mark := p.look.Mark("")
		if i < p.done {
			mark = p.look.Mark(steps.OK)
		} else if i == p.current {
			mark = spinner
		}
		lines = append(lines, look.Wrap(" "+mark+" ", look.Title(change), width)...)
		if !started {
			lines = append(lines, p.editLines(change)...)
		}
		if i == p.current {
			lines = append(lines, p.progressBar(width-3)...)
			focus = len(lines)
		}
	}
	if started { // a plan that runs unasked is first seen now
		lines = append(lines, p.warningLines(width)...)
	}
	return lines, focus
}

func (p *Plan) warningLines(width int) (lines []string) {
	for _, warning := range p.proposed.Warnings {
		lines = append(lines, look.Wrap(p.look.Mark(steps.Warn)+" ", warning, width)...)
	}
	return lines
}

// editLines is the diff of a file that exists. It may hold the user's own lines, so it is shown without being asked for.
func (p *Plan) editLines(change exec.Change) []string {
	const diffHeader = 2
	if write, writes := change.Op.(exec.WriteFile); !writes || write.Before == nil {
		return nil
	}
	var lines []string
	diff := p.look.Diff(change)
	for _, line := range diff[min(diffHeader, len(diff)):] {
		lines = append(lines, "     "+line)
	}
	return lines
}

var percent = regexp.MustCompile(`(\d{1,3})%\s*$`)

// progressBar is there while the command in hand redraws a percentage.
func (p *Plan) progressBar(width int) []string {
	match := percent.FindStringSubmatch(p.console.unfinishedLine())
	if match == nil {
		return nil
	}
	share, _ := strconv.Atoi(match[1])
	options := []progress.Option{progress.WithWidth(width), progress.WithSolidFill(string(look.Green))}
	if !p.look.Unicode {
		options = append(options, progress.WithFillCharacters('#', '-'))
	}
	if !p.look.Colour {
		options = append(options, progress.WithColorProfile(termenv.Ascii))
	}
	return []string{"   " + progress.New(options...).ViewAs(float64(share)/100)}
}

// Commands is the plan as it will run: each shell line, or for a file its diff.
func (p *Plan) Commands() []string {
	var lines []string
	for _, change := range p.proposed.Plan {
		if diff := p.look.Diff(change); len(diff) > 0 {
			lines = append(lines, diff...)
		} else {
			lines = append(lines, commandLine(change))
		}
	}
	return lines
}
