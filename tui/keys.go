package tui

import (
	"context"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/steps"
)

func (m *model) keys(msg tea.KeyMsg) tea.Cmd {
	if msg.Type == tea.KeyCtrlC {
		return m.quit()
	}
	if m.prompt != nil && m.prompt.form != nil {
		return m.toPrompt(msg)
	}
	// On a slow link, several letters arrive as one message.
	if msg.Type == tea.KeyRunes && len(msg.Runes) > 1 {
		var cmds []tea.Cmd
		for _, r := range msg.Runes {
			if !msg.Paste {
				cmds = append(cmds, m.key(string(r)))
			}
		}
		return tea.Batch(cmds...)
	}
	return m.key(msg.String())
}

func (m *model) key(name string) tea.Cmd {
	switch {
	case name == "q":
		return m.quit()
	case m.overlay != noOverlay:
		m.overlayKey(name)
	case name == "tab" || (name == "d" && m.prompt != nil):
		m.overlay = outputOverlay
	case name == "?":
		m.overlay, m.scroll = helpOverlay, 0
	case name == "pgdown" || name == "pgup":
		m.scroll += scrollBy(name)
	case m.prompt != nil:
		return m.approvalKey(name)
	case m.acting:
		if name == "esc" {
			m.stop()
			m.notices = append(m.notices, "Stopping. What would do harm if interrupted is left to finish.")
		}
	default:
		return m.listKey(name)
	}
	return nil
}

// scrollBy is how far a key scrolls.
func scrollBy(name string) int {
	const page = 8
	return map[string]int{"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page, " ": page}[name]
}

func (m *model) overlayKey(name string) {
	switch {
	case name == "tab" || name == "esc" || name == "enter" || name == "?" || name == "d":
		m.overlay, m.scroll = noOverlay, 0
		m.pane.follow()
	case m.overlay == outputOverlay:
		m.pane.key(name)
	default:
		m.scroll += scrollBy(name)
	}
}

func (m *model) approvalKey(name string) tea.Cmd {
	switch name {
	case "enter", "y":
		m.prompt.reply <- answer{}
	case "esc", "n", "s":
		m.prompt.reply <- answer{err: steps.ErrDeclined}
	default:
		m.scroll += scrollBy(name)
		return nil
	}
	m.prompt, m.scroll = nil, 0
	m.pane.follow()
	return m.spinner.Tick
}

func (m *model) listKey(name string) tea.Cmd {
	list, isChecklist := m.board.(*stepList)
	target := m.cursor
	switch name {
	case "up", "k", "down", "j":
		target += scrollBy(name)
	case "home":
		target = 0
	case "end":
		target = len(m.board.items()) - 1
	case "1", "2", "3", "4", "5", "6", "7", "8":
		target = int(name[0] - '1')
	}
	if target = max(0, min(target, len(m.board.items())-1)); target != m.cursor {
		m.cursor, m.scroll, m.moved, m.problem, m.notices = target, 0, true, nil, nil
		if isChecklist {
			list.reading = ""
			return list.showTool()
		}
	}
	switch {
	case !m.idle():
	case name == "enter":
		return m.board.enter()
	case name == "r":
		m.engine.Forget()
		m.problem, m.notices = nil, nil
		return m.survey()
	case name == "s" && isChecklist:
		list.skip()
	case name == "p":
		return m.work(false, func(ctx context.Context) error { return m.engine.AddPeer(ctx) })
	}
	return nil
}

// quit lets the work in hand stop first, so that no change is left half made. Asked twice, it closes the screen meanwhile.
func (m *model) quit() tea.Cmd {
	if m.idle() || m.quitting || !m.acting {
		return tea.Quit
	}
	m.quitting = true
	m.notices = append(m.notices, "Stopping. What would do harm if interrupted is left to finish.")
	m.stop()
	return nil
}
