package component

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/tui/look"
)

// scrollKeys move through a text.
type scrollKeys struct{ up, down, pageUp, pageDown, space Key }

func newScrollKeys(l look.Look) scrollKeys {
	return scrollKeys{
		up:       Bind("up", "k").OnLine(arrows(l), text.T("scroll")),
		down:     Bind("down", "j"),
		pageUp:   Bind("pgup").OnPage(text.T("pgup pgdn"), text.T("scroll a long page")),
		pageDown: Bind("pgdown"),
		space:    Bind(" "),
	}
}

func (k scrollKeys) all() []Key { return []Key{k.up, k.down, k.pageUp, k.pageDown, k.space} }

// distance is how many lines a key moves down.
func (k scrollKeys) distance(msg tea.KeyMsg) int {
	const page = 8
	switch {
	case Pressed(msg, k.up):
		return -1
	case Pressed(msg, k.down):
		return 1
	case Pressed(msg, k.pageUp):
		return -page
	case Pressed(msg, k.pageDown, k.space):
		return page
	}
	return 0
}

// Content is what a Scroller shows. The lines before Focus are scrolled away as far as it takes to show that line.
type Content struct {
	Title string
	Lines []string
	Focus int
}

// Scroller is a box for a text that may be longer than the box.
type Scroller struct {
	look    look.Look
	keys    scrollKeys
	size    Size
	content Content
	offset  int
}

// NewScroller makes an empty one.
func NewScroller(l look.Look) *Scroller { return &Scroller{look: l, keys: newScrollKeys(l)} }

// Keys lists all its keys.
func (s *Scroller) Keys() []Key { return s.keys.all() }

// PageKeys are the keys that it can keep while a list has the arrows.
func (s *Scroller) PageKeys() []Key { return []Key{s.keys.pageUp, s.keys.pageDown} }

// Layout gives it its text and its size.
func (s *Scroller) Layout(content Content, size Size) {
	s.content, s.size = content, size
	s.scrollTo(s.offset)
}

// Press scrolls.
func (s *Scroller) Press(msg tea.KeyMsg) { s.scrollTo(s.offset + s.keys.distance(msg)) }

// Rewind goes back to the first line.
func (s *Scroller) Rewind() { s.offset = 0 }

func (s *Scroller) scrollTo(offset int) { s.offset = max(0, min(offset, s.lastOffset())) }

func (s *Scroller) rows() int { return max(1, s.size.Height-FrameHeight) }

func (s *Scroller) lastOffset() int { return max(0, len(s.content.Lines)-s.rows()) }

var moreLines = text.Plural("... %d more line: pgdn", "... %d more lines: pgdn")

// View draws the box. Its last row says so if there is more.
func (s *Scroller) View() []string {
	start := min(s.lastOffset(), max(s.offset, s.content.Focus-s.rows()+1))
	shown := slices.Clone(s.content.Lines[start:min(start+s.rows(), len(s.content.Lines))])
	if below := s.lastOffset() - start; below > 0 {
		shown[len(shown)-1] = s.look.Faint(moreLines.F(below + 1))
	}
	return Box{Look: s.look, Size: s.size, Title: s.content.Title}.Around(shown)
}
