package component

import (
	"github.com/charmbracelet/bubbles/key"
	"github.com/charmbracelet/bubbles/textinput"
	"github.com/charmbracelet/huh"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/tui/look"
)

type promptKeys struct{ up, down, mark, clear, accept, back Key }

func newPromptKeys(l look.Look, form steps.Form) promptKeys {
	accepting := text.T("choose")
	if form == steps.TypeText || form == steps.ChooseMany {
		accepting = text.T("accept")
	}
	return promptKeys{
		up:   Bind("up", "k", "ctrl+k", "ctrl+p").OnLine(arrows(l), text.T("move")),
		down: Bind("down", "j", "ctrl+j", "ctrl+n"),
		mark: Bind(" ", "x").OnLine(text.T("space"), text.T("mark")),
		// huh does not let the keys of its text input be set, so this one is taken from there.
		clear:  Key{Binding: textinput.DefaultKeyMap.DeleteBeforeCursor}.OnLine(text.T("ctrl+u"), text.T("clear")),
		accept: Bind("enter").OnLine(text.T("enter"), accepting),
		back:   Bind("esc").OnLine(text.T("esc"), text.T("back")),
	}
}

func (k promptKeys) of(form steps.Form) []Key {
	switch form {
	case steps.TypeText:
		return []Key{k.accept, k.clear, k.back}
	case steps.ChooseMany:
		return []Key{k.up, k.down, k.mark, k.accept, k.back}
	default:
		return []Key{k.up, k.down, k.accept, k.back}
	}
}

// forHuh makes the field match on the same bindings. It has no neighbours to move to.
func (k promptKeys) forHuh() *huh.KeyMap {
	var none key.Binding
	keys := huh.NewDefaultKeyMap()
	input, one, many := &keys.Input, &keys.Select, &keys.MultiSelect
	input.Submit, input.Next, input.Prev = k.accept.Binding, none, none
	one.Submit, one.Next, one.Prev = k.accept.Binding, none, none
	many.Submit, many.Next, many.Prev = k.accept.Binding, none, none
	one.Up, one.Down = k.up.Binding, k.down.Binding
	many.Up, many.Down, many.Toggle = k.up.Binding, k.down.Binding, k.mark.Binding
	many.Filter, many.SetFilter = none, none
	return keys
}
