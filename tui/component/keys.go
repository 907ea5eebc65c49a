package component

import (
	"slices"

	"github.com/charmbracelet/bubbles/key"
	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/exec/text"
	"ibwizard/tui/look"
)

// Key is a binding with its help. The binding's own help is for the help line, and Guide is its row on the help page.
// Either may be empty, as for the second key of a pair.
type Key struct {
	key.Binding
	Guide key.Help
	// Minor keys give way on a narrow help line.
	Minor bool
}

// Bind makes a key from bubbletea's names for it.
func Bind(names ...string) Key { return Key{Binding: key.NewBinding(key.WithKeys(names...))} }

// OnLine gives the key its words on the help line.
func (k Key) OnLine(label, action string) Key {
	k.SetHelp(label, action)
	return k
}

// OnPage gives the key its row on the help page.
func (k Key) OnPage(label, meaning string) Key {
	k.Guide = key.Help{Key: label, Desc: meaning}
	return k
}

// AsMinor sets Minor.
func (k Key) AsMinor() Key {
	k.Minor = true
	return k
}

// Pressed reports whether a message is one of the keys.
func Pressed(msg tea.KeyMsg, keys ...Key) bool {
	return slices.ContainsFunc(keys, func(k Key) bool { return key.Matches(msg, k.Binding) })
}

func arrows(l look.Look) string { return l.Pick("↑↓", text.T("up/down")) }

// BackKey closes a page. So do some others, such as the key that opened it.
func BackKey(others ...string) Key {
	return Bind(append([]string{"esc"}, others...)...).OnLine(text.T("esc"), text.T("back"))
}
