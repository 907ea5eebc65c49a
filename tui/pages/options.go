package pages

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/answers"
	"ibwizard/tui/component"
	"ibwizard/tui/lang"
	"ibwizard/tui/look"
)

// Options lets every flag be given on the screen. It is built from what the steps declare.
type Options struct {
	look       look.Look
	checklist  []steps.Description
	menu       *component.Menu
	back       component.Key
	list, foot *component.Scroller
	// step is the one whose options are listed, beside those of no step. Empty lists all.
	step string
	idle bool
}

// NewOptions makes the page for a checklist.
func NewOptions(l look.Look, checklist []steps.Description) *Options {
	return &Options{
		look: l, checklist: checklist, menu: component.NewMenu(l), back: component.BackKey("o"),
		list: component.NewScroller(l), foot: component.NewScroller(l),
	}
}

// For narrows the page to one step's options, or with no name widens it to all.
func (o *Options) For(step string) { o.step = step }

// Listed is what the page offers.
func (o *Options) Listed() []steps.Option {
	var options []steps.Option
	for _, step := range o.checklist {
		if o.step == "" || step.Name == o.step {
			options = append(options, step.Options...)
		}
	}
	return append(options, answers.Options(nil)...)
}

// Open implements the screen's page.
func (*Options) Open() {}

// Title is for the header.
func (*Options) Title() string { return text.T("more options") }

// Keys lists the page's keys.
func (o *Options) Keys() []component.Key { return append(o.menu.Keys(), o.back) }

// Press asks for the selected option, or closes the page.
func (o *Options) Press(msg tea.KeyMsg) []component.Request {
	if component.Pressed(msg, o.back) {
		return []component.Request{component.Back{}}
	}
	if requests := o.menu.Press(msg); o.idle {
		return append([]component.Request{component.Dismiss{}}, requests...)
	}
	return nil
}

// Layout puts the selected option's help, or its question, under the list.
func (o *Options) Layout(now component.Situation, size component.Size) {
	const leastFoot, leastList = 5, 4
	options, width := o.Listed(), size.Width-component.FrameWidth
	o.idle = now.Phase == component.Idle
	o.menu.Offer(o.step, o.entries(options, now.Given.Spelled()), 0)

	foot := component.Content{Lines: now.Remarks(o.look, width)}
	if now.Prompt != nil {
		foot = now.Prompt.Under(foot, component.Size{Width: width, Height: leastList})
	} else {
		foot.Lines = append(foot.Lines, look.Wrap("", lang.Sentence(text.T(options[o.menu.Cursor()].Help)), width)...)
	}
	height := min(size.Height-leastList, max(leastFoot, len(foot.Lines)+component.FrameHeight))
	o.foot.Layout(foot, component.Size{Width: size.Width, Height: height})
	o.list.Layout(o.menu.Under(component.Content{Title: o.heading()}, width), component.Size{Width: size.Width, Height: size.Height - height})
}

func (o *Options) heading() string {
	if i := slices.IndexFunc(o.checklist, func(step steps.Description) bool { return step.Name == o.step }); i >= 0 {
		return text.F("More options: %s", text.T(o.checklist[i].Title))
	}
	return text.T("More options")
}

func (o *Options) entries(options []steps.Option, given steps.Answers) []component.Entry {
	column := 0
	for _, option := range options {
		column = max(column, lipgloss.Width(option.Name))
	}
	var entries []component.Entry
	for _, option := range options {
		line := entry(look.Pad(option.Name, column), component.AskOption{Option: option})
		switch values := given[option.Name]; {
		case len(values) == 0:
			line.Note = text.T(option.Help)
		case option.Argument == "" && values[0] == "true":
			line.Label += "  = " + text.T("on")
		default:
			line.Label += "  = " + strings.Join(values, ", ")
		}
		entries = append(entries, line)
	}
	return entries
}

// View draws the page.
func (o *Options) View() []string { return append(o.list.View(), o.foot.View()...) }
