package component

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"ibwizard/steps"
	"ibwizard/tui/look"
)

func menu(form steps.Form, options int, preset string, size Size) *Prompt {
	question := steps.Question{Form: form, Title: "Which?", Default: []string{preset}}
	for i := range options {
		question.Choices = append(question.Choices, steps.Choice{Value: fmt.Sprint(i), Label: fmt.Sprintf("option %d of the menu", i)})
	}
	prompt := NewPrompt(look.Look{}, question)
	prompt.Layout(size)
	return prompt
}

func drawn(p *Prompt) string { return strings.Join(p.View(), "\n") }

func TestAMenuThatFitsShowsEveryOptionWhereverTheCursorIs(t *testing.T) {
	for _, form := range []steps.Form{steps.ChooseOne, steps.ChooseMany} {
		for _, width := range []int{60, 18} {
			prompt := menu(form, 4, "3", Size{Width: width, Height: 12})
			for range 5 {
				if view := drawn(prompt); strings.Count(view, "option") != 4 || strings.Count(view, "menu") != 4 {
					t.Fatalf("form %d at width %d shows:\n%s", form, width, view)
				}
				prompt.Update(tea.KeyMsg{Type: tea.KeyUp})
			}
		}
	}
}

func TestALongMenuStaysFullAndFollowsTheCursor(t *testing.T) {
	prompt := menu(steps.ChooseOne, 30, "29", Size{Width: 60, Height: 5})
	for selected := 29; selected >= 0; selected-- {
		if view := drawn(prompt); strings.Count(view, "option") != 5 || !strings.Contains(view, fmt.Sprintf("> option %d ", selected)) {
			t.Fatalf("with %d selected:\n%s", selected, view)
		}
		prompt.Update(tea.KeyMsg{Type: tea.KeyUp})
	}
}

func TestEnterAnswersWithWhatIsSelected(t *testing.T) {
	enter := tea.KeyMsg{Type: tea.KeyEnter}
	letters := func(typed string) tea.KeyMsg { return tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(typed)} }
	for name, test := range map[string]struct {
		form steps.Form
		keys []tea.KeyMsg
		want []Request
	}{
		"the default":         {steps.ChooseOne, nil, answer("2")},
		"a filtered option":   {steps.ChooseOne, []tea.KeyMsg{letters("/"), letters("3")}, answer("3")},
		"no option is left":   {steps.ChooseOne, []tea.KeyMsg{letters("/"), letters("z")}, nil},
		"one more is marked":  {steps.ChooseMany, []tea.KeyMsg{letters("x")}, answer("0", "2")},
		"no, unless told yes": {steps.YesOrNo, nil, answer("false")},
	} {
		prompt := menu(test.form, 4, "2", Size{Width: 60, Height: 10})
		for _, key := range test.keys {
			prompt.Update(key)
		}
		if got, _ := prompt.Update(enter); !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %v, want %v", name, got, test.want)
		}
	}
}
