package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"
	"golang.org/x/text/width"

	"ibwizard/exec/text"
	"ibwizard/tui/component"
)

// screenKeys work on every page. A prompt needs the letters, so only interrupt works there.
type screenKeys struct{ quit, interrupt, language component.Key }

func newScreenKeys() screenKeys {
	return screenKeys{
		quit:      component.Bind("q").OnLine("q", text.T("quit")).OnPage("q", text.T("quit")),
		interrupt: component.Bind("ctrl+c"),
		language:  component.Bind("L", "l"),
	}
}

func (m *model) handleKeys(msg tea.KeyMsg) tea.Cmd {
	if typing := m.prompting() && m.prompt.TakesLetters(); !typing {
		msg = halfWidth(msg)
	}
	several := msg.Type == tea.KeyRunes && len(msg.Runes) > 1
	switch {
	case component.Pressed(msg, m.keys.interrupt):
		return m.quit()
	case m.prompting() && !component.Pressed(msg, keysOf(m.liveLinks())...):
		return m.toPrompt(msg)
	case msg.Paste:
		return nil
	case !several:
		return m.press(msg)
	}
	// On a slow link, several letters arrive as one message.
	var cmds []tea.Cmd
	for _, letter := range msg.Runes {
		cmds = append(cmds, m.press(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune{letter}}))
		m.layout()
	}
	return tea.Batch(cmds...)
}

func (m *model) press(msg tea.KeyMsg) tea.Cmd {
	if component.Pressed(msg, m.keys.quit) {
		return m.quit()
	}
	if component.Pressed(msg, m.keys.language) && m.otherLanguage() != "" {
		m.language = m.otherLanguage()
		return tea.Quit
	}
	for _, link := range m.liveLinks() {
		if component.Pressed(msg, link.key) {
			return m.goTo(link.place)
		}
	}
	// A step's number, and the key for the peer, work on the home page too.
	if m.page == page(m.home) && m.now.Phase != component.Acting && component.Pressed(msg, m.steps.List().NumberKey()) {
		m.standOn(m.bench)
		m.layout()
	} else if m.page == page(m.home) && m.idle() && component.Pressed(msg, m.steps.PeerKey()) {
		return m.serveOne(component.AddPeer{})
	}
	return m.serve(m.page.Press(msg))
}

func (m *model) toPrompt(msg tea.Msg) tea.Cmd {
	if m.prompt == nil {
		return nil
	}
	requests, cmd := m.prompt.Update(msg)
	return tea.Batch(cmd, m.serve(requests))
}

// quit lets the work in hand stop first, so that no change is left half made. Asked twice, it closes the screen meanwhile.
func (m *model) quit() tea.Cmd {
	if m.quitting || m.now.Phase != component.Acting {
		return tea.Quit
	}
	m.quitting = true
	m.interrupt()
	return nil
}

// halfWidth lets keys work while an input method gives their full-width forms.
func halfWidth(msg tea.KeyMsg) tea.KeyMsg {
	if msg.Type == tea.KeyRunes {
		msg.Runes = []rune(width.Fold.String(string(msg.Runes)))
	}
	return msg
}

// otherLanguage is offered on the first page, where the terminal can draw it.
func (m *model) otherLanguage() string {
	if m.page != page(m.home) || m.asking() || m.now.Phase == component.Acting || (!m.Look.Unicode && text.Speaking() == text.English) {
		return ""
	}
	codes := text.Languages()
	return codes[(slices.Index(codes, text.Speaking())+1)%len(codes)]
}
