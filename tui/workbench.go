package tui

import (
	"cmp"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/steps/engine/watch"
	"ibwizard/tui/component"
	"ibwizard/tui/look"
)

// workbench is the main page: a board's list, beside it the selected item, a question or a plan, and the output below.
type workbench struct {
	look   look.Look
	stop   component.Key
	board  component.Board
	detail *component.Scroller
	pane   *component.Pane
	// plan is nil while there is none. approving is true while it waits for the user.
	plan      *component.Plan
	approving bool
	// hasHome is true where going back leads to the home page.
	hasHome bool

	phase     component.Phase
	prompting bool
	// above is the picture, and below the line of ports that stands in for it on a low screen.
	above, below []string
	// selected is the item that detail was last laid out for.
	selected  int
	paneShown bool
}

func newWorkbench(l look.Look, board component.Board, console *component.Console) *workbench {
	return &workbench{
		look: l, board: board, detail: component.NewScroller(l), pane: component.NewPane(l, console),
		stop: component.Bind("esc").OnLine(text.T("esc"), text.T("stop")).OnPage(text.T("esc"), text.T("go back, or stop")),
	}
}

// Title implements page.
func (w *workbench) Title() string { return w.board.Position() }

// Open implements page.
func (w *workbench) Open() { w.detail.Rewind() }

// Keys implements page.
func (w *workbench) Keys() []component.Key {
	switch {
	case w.approving:
		return append(w.plan.Keys(), w.detail.Keys()...)
	case w.phase == component.Acting:
		return []component.Key{w.stop}
	case w.phase == component.Looking:
		return w.board.List().Keys()
	}
	keys := append(w.board.List().Keys(), w.board.EnterKey())
	if w.hasHome {
		keys = append(keys, component.BackKey().AsMinor())
	}
	return keys
}

// listKeys are the keys for working through the list, whatever the phase.
func (w *workbench) listKeys() []component.Key {
	return slices.Concat(w.board.List().Keys(), []component.Key{w.board.EnterKey(), w.stop}, w.board.OtherKeys())
}

// Press implements page. A prompt gets its keys directly, along with its other messages.
func (w *workbench) Press(msg tea.KeyMsg) []component.Request {
	switch {
	case component.Pressed(msg, w.detail.PageKeys()...):
		w.detail.Press(msg)
	case w.approving:
		w.detail.Press(msg)
		return w.plan.Press(msg)
	case w.phase == component.Idle && component.Pressed(msg, w.stop):
		return []component.Request{component.Dismiss{}, component.Back{}}
	case w.phase != component.Acting:
		return w.board.Press(msg)
	case component.Pressed(msg, w.stop):
		return []component.Request{component.Stop{}}
	}
	return nil
}

// Layout implements page.
func (w *workbench) Layout(now component.Situation, size component.Size) {
	w.phase, w.prompting = now.Phase, now.Prompt != nil
	w.layOutPorts(now, size)
	size.Height -= len(w.above) + len(w.below)
	list := w.board.List()
	if list.Cursor() != w.selected {
		w.selected = list.Cursor()
		w.detail.Rewind()
	}

	const leastText, leastMenu, aboveMenu = 10, 3, 5
	wanted := list.Wants(size.Width)
	width := max(leastText, size.Width-wanted.Width-component.FrameWidth)
	if w.prompting {
		now.Prompt.Layout(component.Size{Width: width, Height: max(leastMenu, size.Height-component.FrameHeight-aboveMenu)})
	}
	content := w.content(now, width)
	top := w.topHeight(now, size.Height, wanted.Height, len(content.Lines)+component.FrameHeight)

	var busyMark string
	if w.running() {
		busyMark = now.Spinner
	}
	list.Layout(component.Size{Width: wanted.Width, Height: top}, busyMark)
	w.detail.Layout(content, component.Size{Width: size.Width - wanted.Width, Height: top})
	if w.paneShown = size.Height-top > component.FrameHeight; w.paneShown {
		w.pane.Layout(now, component.Size{Width: size.Width, Height: size.Height - top})
	}
}

// layOutPorts draws the picture where there is room. The doctor's short list always leaves some.
func (w *workbench) layOutPorts(now component.Situation, size component.Size) {
	const roomy, leastForDoctor = 28, 16
	w.above, w.below = nil, nil
	if size.Height >= roomy || (now.Doctor && size.Height >= leastForDoctor && w.plan == nil) {
		w.above = now.Picture(w.look, component.Size{Width: size.Width - 2, Height: size.Height / 4})
	}
	for i, line := range w.above {
		w.above[i] = " " + line
	}
	if len(w.above) == 0 || len(w.above) > size.Height/2 {
		w.above, w.below = nil, []string{component.PortStrip{Look: w.look, Width: size.Width, Ports: now.Overview.Ports}.View()}
	}
}

// running reports an action that does not wait for the user.
func (w *workbench) running() bool {
	return w.phase == component.Acting && !w.prompting && !w.approving
}

// graph is that of the port that has sent the most during a test.
func (w *workbench) graph(now component.Situation, width int) []string {
	if len(now.Traffic) == 0 || !w.plan.Measuring() {
		return nil
	}
	rows := 3
	if len(w.above) > 0 {
		rows = 6
	}
	busiest := slices.MaxFunc(now.Traffic, func(a, b watch.Port) int { return cmp.Compare(a.Sent.Bytes, b.Sent.Bytes) })
	return append([]string{w.look.WatchedPort(busiest)}, w.look.Graph(busiest, width, rows)...)
}

// content is the text beside the list: a question, a plan, a sign of life, or else the selected item.
func (w *workbench) content(now component.Situation, width int) component.Content {
	content := w.board.Detail(width)
	switch {
	case w.prompting:
		content.Lines = now.Prompt.View()
		content.Focus = len(content.Lines)
	case w.plan != nil:
		above := append(now.Remarks(w.look, width), now.WaitLines(width)...)
		lines, focus := w.plan.Lines(now.Spinner, width)
		if content.Lines = append(above, lines...); focus > 0 {
			content.Focus = len(above) + focus
		}
		if graph := w.graph(now, width); graph != nil {
			content.Lines = slices.Concat(content.Lines[:content.Focus], graph)
			content.Focus = len(content.Lines)
		}
	case now.Phase == component.Acting:
		content.Lines = append(now.Remarks(w.look, width), now.BusyLines(width)...)
	}
	return content
}

// topHeight gives the list and the text the room that they need, and leaves the rest to the output.
// While a plan runs, the output is sure of some room.
func (w *workbench) topHeight(now component.Situation, height, listHeight, textHeight int) int {
	const leastPane = 5
	if wantsPane := w.approving || (!w.prompting && now.HasOutput); !wantsPane {
		return height
	}
	top := max(listHeight, textHeight)
	if w.running() && w.plan != nil {
		top = min(top, max(listHeight, height/2))
	}
	switch {
	case top <= height-leastPane:
		return top
	case w.running():
		return max(height-leastPane, component.FrameHeight+1)
	}
	return height
}

// View implements page.
func (w *workbench) View() []string {
	lines := slices.Concat(w.above, component.SideBySide(w.board.List().View(), w.detail.View()))
	if w.paneShown {
		lines = append(lines, w.pane.View()...)
	}
	return append(lines, w.below...)
}
