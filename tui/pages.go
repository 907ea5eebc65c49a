package tui

import (
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/tui/component"
	"ibwizard/tui/pages"
)

// page fills the screen between the header and the help line.
type page interface {
	// Open is called each time the page comes on show.
	Open()
	// Title is for the header.
	Title() string
	// Layout follows every message while the page is on show. It does the work, so that View only draws.
	Layout(component.Situation, component.Size)
	// Keys lists the keys that matter now, for the help line.
	Keys() []component.Key
	// Press gets the keys that the screen itself has no use for. A page closes by returning component.Back.
	Press(tea.KeyMsg) []component.Request
	View() []string
}

// link is a key that leads to another page.
type link struct {
	key   component.Key
	place component.Place
	// anyTime links need no engine, so they work while it is busy.
	anyTime bool
}

// addPages makes the pages. A new one needs its place and its link here: the key then works, and is in the help.
func (m *model) addPages(checklist []steps.Description) {
	m.home, m.options, m.help = pages.NewHome(m.Look), pages.NewOptions(m.Look, checklist), pages.NewHelp(m.Look)
	m.pages = map[component.Place]page{
		component.Home: m.home, component.Steps: m.bench, component.Options: m.options, component.Help: m.help,
		component.Output:  component.NewPane(m.Look, m.bridge.console),
		component.History: pages.NewHistory(m.Look), component.Watch: pages.NewWatch(m.Look),
		component.Recipes: pages.NewRecipes(m.Look),
	}
	key := func(name, action, meaning string) component.Key {
		return component.Bind(name).OnLine(name, action).OnPage(name, meaning)
	}
	m.links = []link{
		{key("o", text.T("more options"), text.T("give any flag: MTU, speed, test size, consents")).AsMinor(), component.Options, false},
		{key("d", text.T("doctor"), text.T("find out why a link is down or slow")).AsMinor(), component.Diagnosis, false},
		{key("w", text.T("watch"), text.T("watch the traffic")).AsMinor(), component.Watch, true},
		{key("h", text.T("history"), text.T("see what was changed, and take it back")).AsMinor(), component.History, false},
		{key("tab", text.T("output"), text.T("fill the screen with the output")).AsMinor(), component.Output, true},
		{key("?", text.T("help"), ""), component.Help, true},
	}
}

// liveLinks are those that lead somewhere now.
func (m *model) liveLinks() []link {
	return steps.Where(m.links, func(l link) bool {
		switch {
		case l.place == component.Help:
			return m.page != page(m.help) && (m.prompt == nil || !m.prompt.TakesLetters())
		case len(m.above) > 0 || m.prompt != nil || (!l.anyTime && !m.idle()):
			return false
		case l.place == component.Output:
			return m.onBench()
		case l.place == component.Diagnosis:
			return !m.now.Doctor && m.Only == nil
		}
		return !m.bench.approving
	})
}

func keysOf(links []link) []component.Key {
	var keys []component.Key
	for _, l := range links {
		keys = append(keys, l.key)
	}
	return keys
}

// goTo opens a place. The home page and the workbench replace each other, and the others lie over them.
func (m *model) goTo(place component.Place) tea.Cmd {
	switch place {
	case component.Summary:
		// A page that lies on top, such as the watch, stays there.
		if m.home.Summarise(); len(m.above) == 0 {
			m.show(m.home)
		}
		m.base = m.home
		return nil
	case component.Steps:
		m.standOn(m.bench)
		return m.serve(m.steps.Restart())
	case component.Diagnosis:
		return m.consultDoctor(true)
	case component.Help:
		m.help.Explain(m.page.View(), slices.Concat(m.bench.listKeys(), keysOf(m.links), m.bench.detail.PageKeys(), []component.Key{m.keys.quit}))
	case component.Options:
		if m.options.For(""); m.onBench() && !m.now.Doctor {
			m.options.For(m.bench.board.Step())
		}
	}
	if place == component.Options || (place == component.History && !m.undoing) {
		m.dismiss()
	}
	m.above = append(m.above, m.pages[place])
	m.show(m.pages[place])
	switch place {
	case component.History:
		return m.work(component.Looking, m.readHistory)
	case component.Recipes:
		m.now.Recipes = nil
		return m.work(component.Looking, m.readRecipes)
	}
	return nil
}

func (m *model) standOn(base page) {
	m.base, m.above = base, nil
	m.show(base)
}

func (m *model) show(next page) {
	m.page = next
	next.Open()
}

// goBack closes the page on top. From the workbench it leads home, where the run has a home page.
func (m *model) goBack() tea.Cmd {
	switch last := len(m.above) - 1; {
	case last > 0:
		m.above = m.above[:last]
		m.show(m.above[last-1])
	case last == 0:
		m.standOn(m.base)
	case m.bench.hasHome && m.now.Doctor:
		return m.consultDoctor(false)
	case m.bench.hasHome:
		m.standOn(m.home)
	}
	return nil
}

// consultDoctor changes the board, and with it the engine's way of looking.
func (m *model) consultDoctor(consult bool) tea.Cmd {
	m.dismiss()
	if m.now.Doctor, m.bench.board = consult, m.steps; consult {
		m.bench.board, m.surveyed = component.NewDoctor(m.Look, false), false
		m.standOn(m.bench)
	} else {
		m.home.Resume()
		m.standOn(m.home)
	}
	m.outdate()
	return m.work(component.Looking, func(context.Context) error {
		m.engine.SetDoctor(consult)
		return nil
	})
}

func (m *model) onBench() bool { return m.page == page(m.bench) }

func (m *model) shows(place component.Place) bool { return m.page == m.pages[place] }
