package component

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"
	"github.com/charmbracelet/x/ansi"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/tui/look"
)

// noMark is the status of an item that has none, such as the summary.
const noMark steps.Status = "none"

type item struct {
	// status is empty until the item has been probed.
	status steps.Status
	// number is 0 for an item that has none.
	number int
	label  string
}

// List is a column of items with a cursor.
type List struct {
	look look.Look
	keys struct{ up, down, first, last, number Key }
	// numbered lists have a column for the numbers, and shrink to it on a narrow screen.
	numbered bool
	items    []item
	cursor   int
	size     Size
	// busyMark stands in for the selected item's mark, unless it is empty.
	busyMark string
}

func newList(l look.Look, numbered bool) *List {
	var digits []string
	for number := 1; number <= engine.Numbered; number++ {
		digits = append(digits, strconv.Itoa(number))
	}
	list := &List{look: l, numbered: numbered}
	list.keys.up = Bind("up", "k").OnLine(arrows(l), text.T("move")).
		OnPage(text.F("%s, 1-%d", l.Pick("↑ ↓", text.T("up down")), engine.Numbered), text.T("choose a step"))
	list.keys.down, list.keys.first, list.keys.last = Bind("down", "j"), Bind("home"), Bind("end")
	list.keys.number = Bind(digits...)
	return list
}

// Keys lists the keys that move the cursor.
func (l *List) Keys() []Key {
	return []Key{l.keys.up, l.keys.down, l.keys.first, l.keys.last, l.keys.number}
}

// NumberKey is the one that goes to a step by its number.
func (l *List) NumberKey() Key { return l.keys.number }

// Cursor is the index of the selected item.
func (l *List) Cursor() int { return l.cursor }

// press reports whether the key has moved the cursor.
func (l *List) press(msg tea.KeyMsg) bool {
	before, last := l.cursor, len(l.items)-1
	switch {
	case Pressed(msg, l.keys.up):
		l.cursor--
	case Pressed(msg, l.keys.down):
		l.cursor++
	case Pressed(msg, l.keys.first):
		l.cursor = 0
	case Pressed(msg, l.keys.last):
		l.cursor = last
	case Pressed(msg, l.keys.number):
		l.cursor = slices.Index(l.keys.number.Keys(), msg.String())
	}
	l.cursor = max(0, min(l.cursor, last))
	return l.cursor != before
}

const compactWidth = 9

// Wants is the size that it would like, on a screen of some width.
func (l *List) Wants(screenWidth int) Size {
	const narrowScreen, leastLabel, aroundLabel, numberColumn = 72, 8, 7, 3
	size := Size{Width: compactWidth, Height: len(l.items) + FrameHeight}
	if l.numbered && screenWidth < narrowScreen {
		return size
	}
	widest := leastLabel
	for _, entry := range l.items {
		widest = max(widest, lipgloss.Width(entry.label))
	}
	if l.numbered {
		widest += numberColumn
	}
	size.Width = min(widest+aroundLabel, screenWidth/3)
	return size
}

// Layout gives it its size, and a mark for the selected item while that is at work.
func (l *List) Layout(size Size, busyMark string) { l.size, l.busyMark = size, busyMark }

// View draws the list, from far enough down to show the cursor.
func (l *List) View() []string {
	var lines []string
	for i, entry := range l.items {
		lines = append(lines, l.line(entry, i == l.cursor))
	}
	rows := max(1, l.size.Height-FrameHeight)
	first := max(0, min(l.cursor, len(lines)-1)-rows+1)
	return Box{Look: l.look, Size: l.size}.Around(lines[first:])
}

func (l *List) line(entry item, selected bool) string {
	pointer, mark, label := " ", l.look.Mark(entry.status), text.Clean(entry.label)
	switch {
	case entry.status == noMark:
		mark = " "
	case selected && l.busyMark != "":
		mark = l.busyMark
	}
	switch {
	case entry.number > 0:
		label = strconv.Itoa(entry.number) + " " + label
	case l.numbered:
		label = "  " + label
	}
	if l.size.Width <= compactWidth {
		label = initial(label)
	}
	if selected {
		pointer, label = l.look.Paint(look.Accent, l.look.Pick("▸", ">")), l.look.Bold(label)
	}
	return pointer + mark + " " + label
}

// initial is a label's first character, which may be two cells wide.
func initial(label string) string {
	label = strings.TrimSpace(label)
	return cmp.Or(ansi.Truncate(label, 1, ""), ansi.Truncate(label, 2, ""))
}
