package component

import (
	"slices"
	"strings"

	"github.com/charmbracelet/lipgloss"

	"ibwizard/tui/look"
)

// A box's frame takes two rows, and with its margins four columns.
const (
	FrameHeight = 2
	FrameWidth  = 4
)

// Box is a frame, with a title on the left of its top edge and a note on the right.
type Box struct {
	Look        look.Look
	Size        Size
	Title, Note string
}

// Around draws the box around some lines, and cuts what does not fit.
func (b Box) Around(lines []string) []string {
	border := lipgloss.ASCIIBorder()
	if b.Look.Unicode {
		border = lipgloss.RoundedBorder()
	}
	inner := max(0, b.Size.Width-2)
	drawn := []string{b.topEdge(border, inner)}
	for row := range b.Size.Height - FrameHeight {
		var line string
		if row < len(lines) {
			line = lines[row]
		}
		drawn = append(drawn, b.Look.Faint(border.Left)+look.Pad(" "+line, inner)+b.Look.Faint(border.Right))
	}
	return append(drawn, b.Look.Faint(border.BottomLeft+strings.Repeat(border.Bottom, inner)+border.BottomRight))
}

func (b Box) topEdge(border lipgloss.Border, inner int) string {
	const aroundTitle = 4
	var title, note string
	if b.Note != "" {
		note = " " + b.Note + " "
	}
	room := inner - lipgloss.Width(note)
	if b.Title != "" {
		title = b.Look.Faint(border.Top) + " " + b.Look.Bold(b.Look.Shorten(b.Title, room-aroundTitle)) + " "
	}
	rule := strings.Repeat(border.Top, max(0, room-lipgloss.Width(title)))
	return b.Look.Faint(border.TopLeft) + title + b.Look.Faint(rule+note+border.TopRight)
}

// SideBySide joins two blocks of one height.
func SideBySide(left, right []string) []string {
	joined := slices.Clone(right)
	for i, line := range left {
		joined[i] = line + right[i]
	}
	return joined
}
