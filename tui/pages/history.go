package pages

import (
	"fmt"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/steps/engine/history"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/component"
	"ibwizard/tui/look"
)

// History lists the past actions with their diffs, and takes them back.
type History struct {
	look         look.Look
	menu         *component.Menu
	back         component.Key
	list, detail *component.Scroller
	now          component.Situation
}

// NewHistory makes the page.
func NewHistory(l look.Look) *History {
	return &History{
		look: l, menu: component.NewMenu(l), back: component.BackKey("h"),
		list: component.NewScroller(l), detail: component.NewScroller(l),
	}
}

// Open starts at the top of the selected action.
func (h *History) Open() { h.detail.Rewind() }

// Title is for the header.
func (*History) Title() string { return text.T("history") }

func (h *History) selected() history.Action {
	if len(h.now.History) == 0 {
		return history.Action{}
	}
	return h.now.History[h.menu.Cursor()]
}

// Keys has Enter only for an action that can be taken back.
func (h *History) Keys() []component.Key {
	keys := h.menu.Keys()
	moves, undo := keys[:2], keys[2].OnLine(text.T("enter"), text.T("plan its undo"))
	if h.selected().Next {
		return slices.Concat(moves, []component.Key{undo, h.back})
	}
	return slices.Concat(moves, []component.Key{h.back})
}

// Press moves, scrolls the diffs, or asks for an undo.
func (h *History) Press(msg tea.KeyMsg) []component.Request {
	switch {
	case component.Pressed(msg, h.back):
		return []component.Request{component.Back{}}
	case component.Pressed(msg, h.detail.PageKeys()...):
		h.detail.Press(msg)
		return nil
	}
	h.detail.Rewind()
	if requests := h.menu.Press(msg); h.now.Phase == component.Idle {
		return requests
	}
	return nil
}

// Layout gives the list up to a third of the page.
func (h *History) Layout(now component.Situation, size component.Size) {
	h.now = now
	width, column := size.Width-component.FrameWidth, titleColumn(now.Report.Steps)
	var entries []component.Entry
	for _, action := range now.History {
		line := component.Entry{Label: look.ActionTime(action) + "  " + look.Pad(h.titleOf(action), column), Note: look.ActionState(action)}
		if action.Next {
			line.Requests = []component.Request{component.Undo{Step: action.Step}}
		}
		entries = append(entries, line)
	}
	h.menu.Offer(fmt.Sprint(len(entries)), entries, 0)
	list := h.menu.Under(component.Content{Title: text.T("What was changed")}, width)
	detail := component.Content{Title: h.titleOf(h.selected()), Lines: now.Remarks(h.look, width)}
	switch action := h.selected(); {
	case len(entries) == 0 && now.Phase != component.Idle:
		list.Lines = now.BusyLines(width)
	case len(entries) == 0 && now.Problem == nil:
		list.Lines = []string{text.T("ibwizard has changed nothing here.")}
	case len(entries) > 0 && !action.Next && !action.Undone:
		detail.Lines = append(detail.Lines, look.Wrap("", text.T("A later action of this step has to be taken back first."), width)...)
	}
	detail.Lines = append(detail.Lines, h.look.Action(h.selected(), width)...)
	top := min(max(1, len(entries)), max(2, size.Height/3)) + component.FrameHeight
	h.list.Layout(list, component.Size{Width: size.Width, Height: top})
	h.detail.Layout(detail, component.Size{Width: size.Width, Height: size.Height - top})
}

func (h *History) titleOf(action history.Action) string {
	outcomes := h.now.Report.Steps
	if i := slices.IndexFunc(outcomes, func(step survey.Outcome) bool { return step.Name == action.Step }); i >= 0 {
		return text.T(outcomes[i].Title)
	}
	return action.Step
}

// View draws the page.
func (h *History) View() []string { return append(h.list.View(), h.detail.View()...) }
