package tui

import (
	"path"
	"slices"
	"strings"

	"github.com/charmbracelet/bubbles/cursor"

	"ibwizard/exec/text"
	"ibwizard/tui/lang"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/huh"
	"github.com/charmbracelet/lipgloss"

	"ibwizard/steps"
	"ibwizard/tui/look"
)

// The picker's entries that are not files. No file's name holds a NUL.
const noFile, typePath = "\x00none", "\x00type"

// prompt is a question on the screen. It has no form when it is the approval of a plan.
type prompt struct {
	asking
	look          look.Look
	width, height int
	form          *huh.Form

	text string
	many []string
	// dir is the picker's folder.
	dir string
}

func newPrompt(request asking, l look.Look, width, height int) (*prompt, tea.Cmd) {
	p := &prompt{asking: request, look: l, width: width, height: height}
	if p.question == nil {
		return p, nil
	}
	p.many = slices.Clone(p.question.Default)
	p.text = strings.Join(p.many, "")
	if p.question.Form == steps.PickFile {
		p.dir = p.question.Files.Start()
	}
	return p, p.build()
}

func (p *prompt) choices() []steps.Choice {
	switch q := p.question; q.Form {
	case steps.YesOrNo:
		return []steps.Choice{{Value: "false", Label: text.T("No")}, {Value: "true", Label: text.T("Yes")}}
	case steps.PickFile:
		choices := []steps.Choice{{Value: noFile, Label: q.Files.None}, {Value: typePath, Label: text.T("Type a path")}}
		for _, name := range append(q.Files.List(p.dir), "../") {
			choices = append(choices, steps.Choice{Value: name, Label: name})
		}
		return choices
	default:
		return q.Choices
	}
}

// build makes a new form: one that has been completed takes no more input.
func (p *prompt) build() tea.Cmd {
	var options []huh.Option[string]
	for _, choice := range p.choices() {
		options = append(options, huh.NewOption(text.Clean(choice.Label), choice.Value))
	}
	var field huh.Field
	switch height := min(len(options), p.height); p.question.Form {
	case steps.TypeText:
		field = huh.NewInput().Value(&p.text).CharLimit(4096).Validate(func(text string) error {
			_, err := p.question.Clean(text)
			return err
		})
	case steps.ChooseMany:
		field = huh.NewMultiSelect[string]().Options(options...).Value(&p.many).Filterable(false).Height(height + 1)
	default:
		field = huh.NewSelect[string]().Options(options...).Value(&p.text).Height(height)
	}
	p.form = huh.NewForm(huh.NewGroup(field)).WithTheme(p.theme()).WithShowHelp(false).WithShowErrors(false).WithWidth(p.width)
	// A form draws nothing until it has had a message.
	return tea.Batch(p.form.Init(), p.resize(p.width, p.height))
}

func (p *prompt) theme() *huh.Theme {
	theme, plain := huh.ThemeBase(), lipgloss.NewStyle()
	styles := &theme.Focused
	styles.Base = plain
	styles.SelectSelector = plain.SetString(p.look.Paint(look.Accent, p.look.Pick("▸ ", "> ")))
	styles.MultiSelectSelector = styles.SelectSelector
	styles.SelectedPrefix, styles.UnselectedPrefix = plain.SetString("[x] "), plain.SetString("[ ] ")
	if p.look.Colour {
		styles.SelectedOption = plain.Bold(true)
	}
	return theme
}

func (p *prompt) resize(width, height int) tea.Cmd {
	if p == nil || p.form == nil {
		return nil
	}
	p.width, p.height = width, height
	_, cmd := p.form.WithWidth(width).Update(tea.WindowSizeMsg{Width: width, Height: height + 1})
	return cmd
}

// update reports true once the answer has been sent.
func (p *prompt) update(msg tea.Msg) (tea.Cmd, bool) {
	// A blinking cursor would keep an idle screen sending.
	if _, blink := msg.(cursor.BlinkMsg); blink || p.form == nil {
		return nil, false
	}
	if key, pressed := msg.(tea.KeyMsg); pressed && key.Type == tea.KeyEsc {
		p.reply <- answer{err: steps.ErrDeclined}
		return nil, true
	}
	_, cmd := p.form.Update(msg)
	if p.form.State != huh.StateCompleted {
		return cmd, false
	}
	values := []string{p.text}
	switch picking := p.question.Form == steps.PickFile; {
	case p.question.Form == steps.ChooseMany:
		values = p.many
	case picking && p.text == noFile:
		values = nil
	case picking && p.text == typePath:
		p.question.Form, p.text = steps.TypeText, ""
		return p.build(), false
	case picking && strings.HasSuffix(p.text, "/"):
		p.dir, p.text = path.Join(p.dir, p.text), ""
		return p.build(), false
	case picking:
		values = []string{path.Join(p.dir, p.text)}
	}
	p.reply <- answer{values: values}
	return nil, true
}

// lines draws the title and help itself: huh takes underscores and backticks in them for markup.
func (p *prompt) lines(width int) []string {
	var lines []string
	for _, line := range look.Wrap("", p.question.Title, width) {
		lines = append(lines, p.look.Bold(line))
	}
	if p.question.Help != "" {
		lines = append(lines, look.Wrap("", p.question.Help, width)...)
	}
	if p.question.Form == steps.PickFile {
		lines = append(lines, p.look.Faint(text.F("Folder: %s", text.Clean(p.dir))))
	}
	lines = append(append(lines, ""), strings.Split(strings.TrimRight(p.form.View(), " \n"), "\n")...)
	for _, err := range p.form.Errors() {
		lines = append(lines, look.Wrap(p.look.Mark(steps.Failed)+" ", lang.Sentence(text.Clean(err.Error())), width)...)
	}
	return lines
}

func (p *prompt) keys(arrows string) [][2]string {
	switch p.question.Form {
	case steps.TypeText:
		return [][2]string{{"enter", "accept"}, {"ctrl+u", "clear"}, {"esc", "back"}}
	case steps.ChooseMany:
		return [][2]string{{arrows, "move"}, {"space", "mark"}, {"enter", "accept"}, {"esc", "back"}}
	default:
		return [][2]string{{arrows, "move"}, {"enter", "choose"}, {"esc", "back"}}
	}
}
