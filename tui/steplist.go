package tui

import (
	"context"
	"slices"
	"strconv"

	"ibwizard/exec/text"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/lang"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/steps"
	"ibwizard/tui/look"
)

// stepList is the wizard's board: the steps, and a summary after them.
type stepList struct {
	*model
	// passed are the steps that the user has run or skipped, so the wizard does not stop at them again.
	passed, skipped map[string]bool
	// reading is the step whose result is on show; Enter then goes on.
	reading string
	toolRan bool
}

type toolOutput steps.ToolOutput

func newStepList(m *model) *stepList {
	return &stepList{model: m, passed: map[string]bool{}, skipped: map[string]bool{}}
}

func (c *stepList) selected() (survey.Outcome, bool) {
	if c.cursor >= len(c.report.Steps) {
		return survey.Outcome{}, false
	}
	return c.report.Steps[c.cursor], true
}

// number is 0 for a step that goes by name.
func (c *stepList) number(name string) int {
	for i, step := range c.engine.Steps()[:min(engine.Numbered, len(c.engine.Steps()))] {
		if step.Describe().Name == name {
			return i + 1
		}
	}
	return 0
}

func (c *stepList) items() []item {
	var items []item
	for _, step := range c.current().Steps {
		entry := item{status: step.Status, short: " ", label: step.Title}
		if number := c.number(step.Name); number > 0 {
			entry.short = strconv.Itoa(number)
		}
		if c.skipped[step.Name] && step.Status.Open() {
			entry.status = steps.Skipped
		}
		items = append(items, entry)
	}
	return append(items, item{status: noMark, short: " ", label: "Summary"})
}

func (c *stepList) position() string {
	if step, _ := c.selected(); c.number(step.Name) > 0 {
		return text.F("step %d of %d", c.number(step.Name), engine.Numbered)
	}
	return ""
}

func (c *stepList) page(width int) (string, []string) {
	step, isStep := c.selected()
	if !isStep && c.probing() {
		return "Summary", append(c.problemLines(width, ""), c.looking(width)...)
	}
	if !isStep {
		return "Summary", append(c.problemLines(width, ""), c.Look.Summary(c.report, width)...)
	}
	if step.Status == "" || c.outdated[step.Name] {
		return step.Title, slices.Concat(look.Wrap("", step.Purpose, width), []string{""}, c.looking(width))
	}
	lines := c.problemLines(width, step.Summary)
	findings := step.Result.Findings
	if len(findings) == 0 || findings[0].Summary != step.Summary {
		lines = append(lines, look.Wrap(c.Look.Mark(step.Status)+" ", lang.Sentence(step.Summary), width)...)
	}
	for _, finding := range findings {
		if finding.Status == steps.Todo {
			finding.Fix = "" // Enter is the fix
		}
		lines = append(lines, c.Look.Finding(finding, width, false)...)
	}
	if details := c.Look.Details(step.Result, width); len(details) > 0 {
		lines = append(append(lines, ""), details...)
	}
	if len(c.waits) > 0 {
		lines = append(lines, c.looking(width)...)
	}
	for _, line := range look.Wrap("", c.hint(step), width) {
		lines = append(lines, c.Look.Faint(line))
	}
	return step.Title, lines
}

func (c *stepList) hint(step survey.Outcome) string {
	switch blocker, err := engine.Find(c.engine.Steps(), step.WaitsFor); {
	case c.overview.NeedsRoot && step.Status == steps.Todo:
		return "\nEnter shows the plan. To run it, start ibwizard with sudo."
	case err == nil && step.Status == steps.Blocked:
		return "\nThis waits for the step " + blocker.Describe().Title + "."
	case step.Status == steps.Failed:
		return "\nEnter tries again. Tab shows the whole output."
	case c.reading == step.Name:
		return "\nEnter goes on."
	}
	return "\n" + step.Purpose
}

func (c *stepList) action() string {
	switch step, isStep := c.selected(); {
	case !isStep:
		return "finish"
	case c.reading == step.Name:
		return "go on"
	case step.Status == steps.Failed:
		return "try again"
	}
	return "run"
}

func (c *stepList) enter() tea.Cmd {
	step, isStep := c.selected()
	switch {
	case !isStep:
		return c.work(true, c.conclude(c.report))
	case c.reading == step.Name:
		c.advance()
		return nil
	}
	own, _ := engine.Find(c.engine.Steps(), step.Name)
	return c.runStep(own)
}

func (c *stepList) skip() {
	if step, isStep := c.selected(); isStep {
		c.skipped[step.Name], c.passed[step.Name] = true, true
		c.problem, c.notices = nil, nil
		c.advance()
	}
}

func (c *stepList) advance() {
	c.reading, c.scroll = "", 0
	for c.cursor++; c.cursor < len(c.report.Steps); c.cursor++ {
		if step := c.report.Steps[c.cursor]; c.report.Calls(step) && !c.skipped[step.Name] && (step.Status.Open() || !c.passed[step.Name]) {
			return
		}
	}
}

func (c *stepList) settled(first bool) tea.Cmd {
	step, isStep := c.selected()
	switch {
	case c.rebooting: // a simulated host is back at once
		c.rebooting, c.cursor, c.notices = false, c.report.Start(), []string{"The simulated host has rebooted."}
	case first && !c.acting:
		if !c.moved {
			c.cursor = c.report.Start()
		}
	case !c.acting || !isStep || c.problem != nil || step.Status.Open():
	case len(step.Measurements) > 0 || c.Only != nil || step.Status == steps.Warn || step.Reports:
		c.passed[step.Name], c.reading = true, step.Name
	default:
		c.passed[step.Name] = true
		c.notices = append(c.notices, c.Look.Mark(step.Status)+" "+step.Title+": "+step.Summary)
		c.advance()
	}
	return c.showTool()
}

// showTool fills an empty pane with a step's own report, such as the list of cards.
func (c *stepList) showTool() tea.Cmd {
	step, _ := c.selected()
	for _, candidate := range append([]survey.Outcome{step}, c.report.Steps...) {
		if candidate.Output != nil && (candidate.Name == step.Name || (!c.toolRan && c.bridge.console.empty())) {
			c.toolRan = true
			return func() tea.Msg { return toolOutput(candidate.Output()) }
		}
	}
	return nil
}

// leaving ends the wizard from inside a piece of work.
type leaving struct{ rebooting bool }

func (c *stepList) conclude(report survey.Report) func(context.Context) error {
	return func(ctx context.Context) error {
		question := steps.Question{Title: text.T("What now?"), Choices: []steps.Choice{{Value: "quit", Label: text.T("Quit")}, {Value: "save", Label: text.T("Save the answers for `ibwizard apply`")}}}
		if len(report.WaitingForReboot()) > 0 && c.engine.MayReboot(ctx) == nil {
			_ = c.engine.Remember(ctx) // without it, the questions are asked again
			question.Help = lang.Sentence(report.WaitingForReboot()[0].Summary)
			question.Choices[0].Label = text.T("Quit, and reboot later")
			question.Choices = append(question.Choices, steps.Choice{Value: "reboot", Label: text.T("Reboot now")})
		}
		reply, err := c.bridge.Ask(ctx, question)
		switch {
		case err != nil:
			return err
		case reply[0] == "save":
			return c.engine.SaveAnswers(ctx)
		case reply[0] == "reboot":
			err = c.engine.Reboot(ctx, report)
		}
		if err == nil {
			c.bridge.send(leaving{reply[0] == "reboot"})
		}
		return err
	}
}
