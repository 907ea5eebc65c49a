// Package pages holds the screen's pages other than the workbench: home, more options, history, watch, recipes and help.
package pages

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/component"
	"ibwizard/tui/look"
	"ibwizard/tui/picture"
)

// Home is the first page and the last. Under the picture it has the opening questions, the outline, or the summary.
type Home struct {
	look          look.Look
	menu          *component.Menu
	back, again   component.Key
	main, details *component.Scroller
	now           component.Situation
	detailsShown  bool

	// toldEnd is true once the user has said what is at the other end. prepared names the steps whose openings are answered.
	toldEnd  bool
	prepared []string
	// summarising is true once the walk is over, and outlining once the user has asked to go on from a working link.
	summarising, outlining bool
}

// showOutline is the one request that the page serves itself.
type showOutline struct{}

// NewHome makes the page.
func NewHome(l look.Look) *Home {
	return &Home{
		look: l, menu: component.NewMenu(l), back: component.BackKey(), again: component.Bind("r"),
		main: component.NewScroller(l), details: component.NewScroller(l),
	}
}

// Open starts at the top.
func (h *Home) Open() { h.main.Rewind() }

// Summarise turns to the summary.
func (h *Home) Summarise() { h.summarising, h.outlining, h.prepared = true, false, nil }

// Resume turns from the summary to what is left to do, if anything.
func (h *Home) Resume() { h.summarising, h.outlining, h.prepared = false, false, nil }

// Title is for the header.
func (*Home) Title() string { return "" }

func (h *Home) busy() bool { return h.now.Phase != component.Idle || h.now.Probing() }

func (h *Home) hasAnswers() bool { return h.toldEnd || len(h.prepared) > 0 || h.outlining }

// Keys lists the keys that matter now.
func (h *Home) Keys() []component.Key {
	switch {
	case h.busy():
		return nil
	case h.hasAnswers() && !h.summarising:
		return append(h.menu.Keys(), h.back.AsMinor())
	}
	return h.menu.Keys()
}

// Press works the menu. Going back starts the questions again.
func (h *Home) Press(msg tea.KeyMsg) []component.Request {
	switch {
	case component.Pressed(msg, h.main.PageKeys()...):
		h.main.Press(msg)
		return nil
	case h.busy():
		return nil
	case component.Pressed(msg, h.again):
		return []component.Request{component.Dismiss{}, component.Probe{}}
	case component.Pressed(msg, h.back):
		h.toldEnd, h.prepared, h.outlining = false, nil, false
		return []component.Request{component.Dismiss{}}
	}
	requests := h.menu.Press(msg)
	for _, request := range requests {
		switch request := request.(type) {
		case component.Tell:
			h.toldEnd = request.Told != picture.ToldHost // that answer stands once the host is reached
		case component.Prepare:
			h.prepared = append(h.prepared, request.Opening.Step)
		case showOutline:
			h.summarising, h.outlining = false, true
		}
	}
	if len(requests) == 0 {
		return nil
	}
	return append([]component.Request{component.Dismiss{}}, requests...)
}

// Layout gives what the page does not need to the steps' details.
func (h *Home) Layout(now component.Situation, size component.Size) {
	const leastDetails = 10
	h.now = now
	inner := component.Size{Width: size.Width - component.FrameWidth, Height: size.Height - component.FrameHeight}
	content := component.Content{Lines: now.Picture(h.look, component.Size{Width: inner.Width, Height: inner.Height / 3})}
	if len(content.Lines) > 0 {
		content.Lines = append(content.Lines, "")
	}
	content.Lines = append(content.Lines, now.Remarks(h.look, inner.Width)...)
	switch {
	case now.Prompt != nil:
		content = now.Prompt.Under(content, inner)
	case h.busy():
		content.Lines = append(content.Lines, now.BusyLines(inner.Width)...)
	default:
		stage := h.stage(inner.Width)
		h.menu.Offer(stage.topic, stage.entries, stage.preset)
		content.Lines = append(content.Lines, stage.lines...)
		if content = h.menu.Under(content, inner.Width); len(stage.entries) < inner.Height/3 {
			content.Focus = len(content.Lines) // a short menu is shown whole, even if the picture has to give way
		}
	}
	const usualHeight = 22
	top := max(usualHeight, len(content.Lines)+component.FrameHeight)
	if h.detailsShown = size.Height-top >= leastDetails; !h.detailsShown {
		top = size.Height
	}
	h.main.Layout(content, component.Size{Width: size.Width, Height: top})
	if h.detailsShown {
		rest := component.Size{Width: size.Width, Height: size.Height - top}
		h.details.Layout(h.stepDetails(inner.Width, rest.Height-component.FrameHeight), rest)
	}
}

// View draws the page.
func (h *Home) View() []string {
	if h.detailsShown {
		return append(h.main.View(), h.details.View()...)
	}
	return h.main.View()
}

// stepDetails has a line for each step, and as many of their details as there is room for.
func (h *Home) stepDetails(width, height int) component.Content {
	outcomes := h.now.Current().Steps
	content, column := component.Content{Title: text.T("Where each step stands")}, titleColumn(outcomes)
	spare := height - len(outcomes)
	for _, step := range outcomes {
		content.Lines = append(content.Lines, h.look.Shorten(h.look.Mark(step.Status)+" "+look.Pad(text.T(step.Title), column)+step.Summary, width))
		details := step.Details[:min(len(step.Details), max(0, spare), max(1, height/len(outcomes)))]
		for _, detail := range details {
			content.Lines = append(content.Lines, h.look.Faint(h.look.Shorten(look.Pad("", column+2)+detail, width)))
		}
		spare -= len(details)
	}
	return content
}

func needsSetUp(report survey.Report) bool {
	return slices.ContainsFunc(report.Steps, func(step survey.Outcome) bool {
		return step.Status.Open() && !step.Optional && !report.HeldByReboot(step)
	})
}

func hasWorkingPort(overview survey.Overview) bool {
	return slices.ContainsFunc(overview.Ports, func(port survey.PortLine) bool { return port.Working })
}

func isMeasured(report survey.Report) bool {
	return slices.ContainsFunc(report.Measurements(), func(m steps.Measurement) bool { return m.OK })
}
