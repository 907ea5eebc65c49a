package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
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
	// plan and prompt are nil while there is none. approving is true while the plan waits for the user.
	plan      *component.Plan
	prompt    *component.Prompt
	approving bool

	phase component.Phase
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

// asking reports that the engine waits for the user.
func (w *workbench) asking() bool { return w.prompt != nil || w.approving }

func (w *workbench) stopAsking() {
	w.prompt, w.approving = nil, false
	w.detail.Rewind()
}

// Open implements page.
func (w *workbench) Open() { w.detail.Rewind() }

// Keys implements page.
func (w *workbench) Keys() []component.Key {
	switch {
	case w.prompt != nil:
		return w.prompt.Keys()
	case w.approving:
		return append(w.plan.Keys(), w.detail.Keys()...)
	case w.phase == component.Acting:
		return []component.Key{w.stop}
	case w.phase == component.Looking:
		return w.board.List().Keys()
	}
	return slices.Concat(w.board.List().Keys(), []component.Key{w.board.EnterKey()}, w.board.OtherKeys())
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
	case w.phase != component.Acting:
		return w.board.Press(msg)
	case component.Pressed(msg, w.stop):
		return []component.Request{component.Stop{}}
	}
	return nil
}

// Layout implements page.
func (w *workbench) Layout(now component.Situation, size component.Size) {
	w.phase = now.Phase
	w.board.Show(now)
	list := w.board.List()
	if list.Cursor() != w.selected {
		w.selected = list.Cursor()
		w.detail.Rewind()
	}

	const leastText, leastMenu, aboveMenu = 10, 3, 5
	wanted := list.Wants(size.Width)
	width := max(leastText, size.Width-wanted.Width-component.FrameWidth)
	if w.prompt != nil {
		w.prompt.Layout(component.Size{Width: width, Height: max(leastMenu, size.Height-component.FrameHeight-aboveMenu)})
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

// running reports an action that does not wait for the user.
func (w *workbench) running() bool { return w.phase == component.Acting && !w.asking() }

// content is the text beside the list: a question, a plan, a sign of life, or else the selected item.
func (w *workbench) content(now component.Situation, width int) component.Content {
	content := w.board.Detail(width)
	switch {
	case w.prompt != nil:
		content.Lines = w.prompt.View()
		content.Focus = len(content.Lines)
	case w.plan != nil:
		above := append(now.Remarks(w.look, width), now.WaitLines(width)...)
		lines, focus := w.plan.Lines(now.Spinner, width)
		if content.Lines = append(above, lines...); focus > 0 {
			content.Focus = len(above) + focus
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
	if wantsPane := w.approving || (w.prompt == nil && now.HasOutput); !wantsPane {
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
	lines := component.SideBySide(w.board.List().View(), w.detail.View())
	if w.paneShown {
		lines = append(lines, w.pane.View()...)
	}
	return lines
}
