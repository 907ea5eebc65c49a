package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/tui/component"
)

// page fills the screen between the header and the port strip.
type page interface {
	// Open is called each time the page comes on show.
	Open()
	// Layout follows every message while the page is on show. It does the work, so that View only draws.
	Layout(component.Situation, component.Size)
	// Keys lists the keys that matter now, for the help line.
	Keys() []component.Key
	// Press gets the keys that the screen itself has no use for. A page closes by returning component.Back.
	Press(tea.KeyMsg) []component.Request
	View() []string
}

// link is a key that leads from the workbench to another page.
type link struct {
	key  component.Key
	page page
}

// addPages makes the pages. A new one needs only its link here: the key then works, and is in the help.
func (m *model) addPages() {
	m.output = link{
		key: component.Bind("tab").OnLine(text.T("tab"), text.T("output")).
			OnPage(text.T("tab"), text.T("fill the screen with the output")).AsMinor(),
		page: component.NewPane(m.Look, m.bridge.console),
	}
	m.links = []link{m.output}

	explained := slices.Concat(m.bench.listKeys(), m.linkKeys(), m.bench.detail.PageKeys(), []component.Key{m.keys.quit})
	m.links = append(m.links, link{
		key:  component.Bind("?").OnLine("?", text.T("help")),
		page: component.NewHelpPage(m.Look, explained),
	})
}

func (m *model) linkKeys() []component.Key {
	var keys []component.Key
	for _, link := range m.links {
		keys = append(keys, link.key)
	}
	return keys
}

func (m *model) open(next page) {
	m.page = next
	next.Open()
}

func (m *model) onBench() bool { return m.page == page(m.bench) }
