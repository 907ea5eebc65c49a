package component

import (
	"path"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"
	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/huh"
	"github.com/charmbracelet/lipgloss"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/tui/look"
)

// The picker's entries that are not files. No file's name holds a NUL.
const noFile, typePath = "\x00none", "\x00type"

// Prompt is a question on the screen. It drives one field of huh, without a form around it.
type Prompt struct {
	look     look.Look
	keys     promptKeys
	question steps.Question
	size     Size

	field   huh.Field
	choices []steps.Choice
	// The field writes to one of these: the text, the index of the choice, or the values that are marked.
	typed  string
	chosen int
	marked []string
	// dir is the picker's folder.
	dir string

	// fieldLines is the field as it was last drawn, since huh changes a field when it draws it. top is the first on show.
	fieldLines []string
	top        int
}

// NewPrompt puts a question, with its default selected.
func NewPrompt(l look.Look, question steps.Question) *Prompt {
	p := &Prompt{look: l, question: question, marked: slices.Clone(question.Default)}
	if question.Form == steps.PickFile {
		p.dir = question.Files.Start()
	}
	p.build(strings.Join(question.Default, ""))
	return p
}

// TakesLetters reports a prompt in which a letter is part of the answer.
func (p *Prompt) TakesLetters() bool { return p.question.Form == steps.TypeText }

// Keys lists the keys of this form of question.
func (p *Prompt) Keys() []Key { return p.keys.of(p.question.Form) }

func (p *Prompt) listChoices() []steps.Choice {
	switch question := p.question; question.Form {
	case steps.YesOrNo:
		return []steps.Choice{{Value: "false", Label: text.T("No")}, {Value: "true", Label: text.T("Yes")}}
	case steps.PickFile:
		choices := []steps.Choice{{Value: noFile, Label: question.Files.None}, {Value: typePath, Label: text.T("Type a path")}}
		for _, name := range append(question.Files.List(p.dir), "../") {
			choices = append(choices, steps.Choice{Value: name, Label: name})
		}
		return choices
	default:
		return question.Choices
	}
}

// build makes the field. A menu gets no height: with one, huh scrolls the selected option to the top and hides those above.
func (p *Prompt) build(preset string) {
	p.keys, p.choices, p.top = newPromptKeys(p.look, p.question.Form), p.listChoices(), 0
	switch p.question.Form {
	case steps.TypeText:
		p.typed = preset
		p.field = huh.NewInput().Value(&p.typed).CharLimit(4096).Validate(func(typed string) error {
			_, err := p.question.Clean(typed)
			return err
		})
	case steps.ChooseMany:
		var options []huh.Option[string]
		for _, choice := range p.choices {
			options = append(options, huh.NewOption(text.Clean(choice.Label), choice.Value))
		}
		p.field = huh.NewMultiSelect[string]().Options(options...).Value(&p.marked).Filterable(false)
	default:
		var options []huh.Option[int]
		for i, choice := range p.choices {
			options = append(options, huh.NewOption(text.Clean(choice.Label), i))
		}
		p.chosen = max(0, slices.IndexFunc(p.choices, func(choice steps.Choice) bool { return choice.Value == preset }))
		p.field = huh.NewSelect[int]().Options(options...).Value(&p.chosen)
	}
	p.field.WithTheme(p.theme()).WithKeyMap(p.keys.forHuh()).Focus()
	p.fit()
}

func (p *Prompt) pointer() string { return p.look.Paint(look.Accent, p.look.Pick("▸ ", "> ")) }

func (p *Prompt) theme() *huh.Theme {
	theme, plain := huh.ThemeBase(), lipgloss.NewStyle()
	styles := &theme.Focused
	styles.Base = plain
	styles.SelectSelector = plain.SetString(p.pointer())
	styles.MultiSelectSelector = styles.SelectSelector
	styles.SelectedPrefix, styles.UnselectedPrefix = plain.SetString("[x] "), plain.SetString("[ ] ")
	if p.look.Colour {
		styles.SelectedOption = plain.Bold(true)
	}
	return theme
}

// Layout gives the prompt its width, and the height that a menu may take.
func (p *Prompt) Layout(size Size) {
	if size != p.size {
		p.size = size
		p.fit()
	}
}

func (p *Prompt) fit() {
	if p.size == (Size{}) {
		return
	}
	p.field.WithWidth(p.size.Width).Update(nil) // a field measures its options only when it gets a message
	p.redraw()
}

// redraw draws the field, and scrolls a long menu just far enough to show all of the selected option.
func (p *Prompt) redraw() {
	p.fieldLines = strings.Split(strings.TrimRight(p.field.View(), " \n"), "\n")
	first := max(0, slices.IndexFunc(p.fieldLines, func(line string) bool { return strings.HasPrefix(line, p.pointer()) }))
	p.top = max(p.top, first+p.selectedHeight()-p.size.Height)
	p.top = max(0, min(p.top, first, len(p.fieldLines)-p.size.Height))
}

func (p *Prompt) selectedHeight() int {
	if _, isMenu := p.field.(*huh.Select[int]); !isMenu || len(p.choices) == 0 {
		return 1
	}
	return len(look.Wrap(p.pointer(), p.choices[p.chosen].Label, p.size.Width))
}

// Update takes keys and the field's own messages. It returns an Answer once there is one.
func (p *Prompt) Update(msg tea.Msg) ([]Request, tea.Cmd) {
	if _, blink := msg.(cursor.BlinkMsg); blink { // a blinking cursor would keep an idle screen sending
		return nil, nil
	}
	pressed, isKey := msg.(tea.KeyMsg)
	if isKey && Pressed(pressed, p.keys.back) {
		return []Request{Answer{Err: steps.ErrDeclined}}, nil
	}
	_, cmd := p.field.Update(msg)
	p.redraw()
	// The field returns no command for a key that it has refused, as when a filter leaves no option.
	if accepted := isKey && Pressed(pressed, p.keys.accept) && cmd != nil && p.field.Error() == nil; accepted {
		return p.accept(), nil
	}
	return nil, cmd
}

func (p *Prompt) accept() []Request {
	switch p.question.Form {
	case steps.TypeText:
		return answer(p.typed)
	case steps.ChooseMany:
		return answer(p.marked...)
	case steps.PickFile:
		return p.pick(p.choices[p.chosen].Value)
	default:
		return answer(p.choices[p.chosen].Value)
	}
}

// pick answers with a file, or goes on to a folder or to typing.
func (p *Prompt) pick(entry string) []Request {
	switch {
	case entry == noFile:
		return answer()
	case entry == typePath:
		p.question.Form = steps.TypeText
	case strings.HasSuffix(entry, "/"):
		p.dir = path.Join(p.dir, entry)
	default:
		return answer(path.Join(p.dir, entry))
	}
	p.build("")
	return nil
}

func answer(values ...string) []Request { return []Request{Answer{Values: values}} }

// View draws the title and help itself: huh takes underscores and backticks in them for markup.
func (p *Prompt) View() []string {
	var lines []string
	for _, line := range look.Wrap("", p.question.Title, p.size.Width) {
		lines = append(lines, p.look.Bold(line))
	}
	if p.question.Help != "" {
		lines = append(lines, look.Wrap("", p.question.Help, p.size.Width)...)
	}
	if p.question.Form == steps.PickFile {
		lines = append(lines, p.look.Faint(text.F("Folder: %s", text.Clean(p.dir))))
	}
	lines = slices.Concat(lines, []string{""}, p.fieldLines[p.top:min(p.top+p.size.Height, len(p.fieldLines))])
	if err := p.field.Error(); err != nil {
		lines = append(lines, errorLines(p.look, err, p.size.Width)...)
	}
	return lines
}
