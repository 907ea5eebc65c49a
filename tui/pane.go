package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/viewport"
	"github.com/charmbracelet/lipgloss"

	"ibwizard/tui/look"
)

// pane scrolls through output. It follows the end, until the user scrolls away from it.
type pane struct {
	console *console
	port    viewport.Model
	// held is the text as it was when the user began to scroll; nil while following.
	held    []stream
	scrolls []string
}

func newPane(c *console) *pane { return &pane{console: c, port: viewport.New(0, 0)} }

func (p *pane) follow() { p.held, p.scrolls = nil, nil }

// key notes a key for the next draw, which knows the size.
func (p *pane) key(name string) {
	if p.held == nil {
		p.held, _ = p.console.snapshot(keptLines)
	}
	p.scrolls = append(p.scrolls, name)
}

func (p *pane) streams(height int) []stream {
	if p.held != nil {
		return slices.Clone(p.held)
	}
	streams, _ := p.console.snapshot(height)
	return streams
}

// draw shows some lines from their end, or from their start, moved by the keys pressed since.
func (p *pane) draw(lines []string, width, height int, fromStart bool) []string {
	p.port.Width, p.port.Height = width, height
	var wrapped []string
	for _, line := range lines {
		if lipgloss.Width(line) <= width {
			wrapped = append(wrapped, line)
		} else {
			wrapped = append(wrapped, look.Wrap("", line, width)...)
		}
	}
	p.port.SetContent(strings.Join(wrapped, "\n"))
	if p.port.GotoBottom(); fromStart {
		p.port.GotoTop()
	}
	const all = 1 << 20
	for _, name := range p.scrolls {
		p.port.SetYOffset(p.port.YOffset + scrollBy(name) + map[string]int{"home": -all, "g": -all, "end": all, "G": all}[name])
	}
	return strings.Split(p.port.View(), "\n")
}
