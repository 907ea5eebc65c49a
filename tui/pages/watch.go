package pages

import (
	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/watch"
	"ibwizard/tui/component"
	"ibwizard/tui/look"
)

// Watch has a moving graph for each port with a link.
type Watch struct {
	look     look.Look
	back     component.Key
	scroller *component.Scroller
}

// NewWatch makes the page.
func NewWatch(l look.Look) *Watch {
	return &Watch{look: l, back: component.BackKey("w"), scroller: component.NewScroller(l)}
}

// Open starts at the first port.
func (w *Watch) Open() { w.scroller.Rewind() }

// Title is for the header.
func (*Watch) Title() string { return text.T("watch") }

// Keys lists the page's keys.
func (w *Watch) Keys() []component.Key { return append(w.scroller.Keys(), w.back) }

// Press scrolls, or closes the page.
func (w *Watch) Press(msg tea.KeyMsg) []component.Request {
	if component.Pressed(msg, w.back) {
		return []component.Request{component.Back{}}
	}
	w.scroller.Press(msg)
	return nil
}

// Layout shares the height among the graphs.
func (w *Watch) Layout(now component.Situation, size component.Size) {
	const tallestGraph, aroundGraph = 8, 3
	width := size.Width - component.FrameWidth
	worthGraph := func(port watch.Port) bool { return port.Linked || len(port.Changes) > 0 }
	graphed := steps.Where(now.Traffic, worthGraph)
	rows := max(1, min(tallestGraph, ((size.Height-component.FrameHeight-1)/max(1, len(graphed))-aroundGraph)/2))

	content := component.Content{Title: text.T("Traffic, against the link's rate")}
	for _, port := range graphed {
		content.Lines = append(content.Lines, w.look.WatchedPort(port))
		content.Lines = append(content.Lines, w.look.Graph(port, width, rows)...)
		for _, event := range w.look.WatchedEvents(port) {
			content.Lines = append(content.Lines, look.Wrap("", event, width)...)
		}
		content.Lines = append(content.Lines, "")
	}
	var idle []string
	for _, port := range steps.Where(now.Traffic, func(port watch.Port) bool { return !worthGraph(port) }) {
		idle = append(idle, port.ID.Label())
	}
	switch {
	case now.Traffic == nil:
		content.Lines = []string{text.T("looking")}
	case len(now.Traffic) == 0:
		content.Lines = []string{text.T("There is no port to watch.")}
	case len(idle) > 0:
		content.Lines = append(content.Lines, w.look.Faint(w.look.Shorten(text.F("No link: %s", text.Series(idle)), width)))
	}
	w.scroller.Layout(content, size)
}

// View draws the page.
func (w *Watch) View() []string { return w.scroller.View() }
