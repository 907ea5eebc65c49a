package component

import (
	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/tui/look"
)

// Entry is one line of a Menu, and what choosing it asks for.
type Entry struct {
	Label string
	// Note follows the label, set back.
	Note     string
	Requests []Request
}

// Menu is a choice that belongs to a page. Unlike a Prompt, it leaves the letters to the screen.
type Menu struct {
	look    look.Look
	keys    struct{ up, down, choose Key }
	scroll  scrollKeys
	entries []Entry
	// topic tells one menu from the next, which starts at its own default.
	topic  string
	cursor int
}

// NewMenu makes an empty one.
func NewMenu(l look.Look) *Menu {
	menu := &Menu{look: l, scroll: newScrollKeys(l)}
	menu.keys.up = Bind("up", "k").OnLine(arrows(l), text.T("move"))
	menu.keys.down = Bind("down", "j")
	menu.keys.choose = Bind("enter").OnLine(text.T("enter"), text.T("choose"))
	return menu
}

// Offer gives it its entries. The cursor stays where it is as long as the topic does.
func (m *Menu) Offer(topic string, entries []Entry, preset int) {
	if topic != m.topic {
		m.cursor = preset
	}
	m.topic, m.entries, m.cursor = topic, entries, max(0, min(m.cursor, len(entries)-1))
}

// Cursor is the index of the selected entry.
func (m *Menu) Cursor() int { return m.cursor }

// Keys lists its keys.
func (m *Menu) Keys() []Key { return []Key{m.keys.up, m.keys.down, m.keys.choose} }

// Press moves, or returns what the chosen entry asks for.
func (m *Menu) Press(msg tea.KeyMsg) []Request {
	switch {
	case len(m.entries) == 0:
	case Pressed(msg, m.keys.choose):
		return m.entries[m.cursor].Requests
	default:
		m.cursor = max(0, min(len(m.entries)-1, m.cursor+m.scroll.distance(msg)))
	}
	return nil
}

// Under adds the menu to a content, one line for each entry, and keeps the selected one in sight.
func (m *Menu) Under(content Content, width int) Content {
	content.Focus = len(content.Lines) + m.cursor + 1
	for i, entry := range m.entries {
		pointer, label := "  ", text.Clean(entry.Label)
		if i == m.cursor {
			pointer, label = m.look.Paint(look.Accent, m.look.Pick("▸ ", "> ")), m.look.Bold(label)
		}
		if entry.Note != "" {
			label += "  " + m.look.Faint(text.Clean(entry.Note))
		}
		content.Lines = append(content.Lines, m.look.Shorten(pointer+label, width))
	}
	return content
}

// Under adds the question to a content, and keeps its end in sight.
func (p *Prompt) Under(content Content, size Size) Content {
	p.Layout(size)
	content.Lines = append(content.Lines, p.View()...)
	content.Focus = len(content.Lines)
	return content
}
