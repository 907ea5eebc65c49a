package pages

import (
	"slices"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/recipes"
	"ibwizard/tui/component"
	"ibwizard/tui/look"
)

// Recipes lists the topics of `use`, and shows one at a time.
type Recipes struct {
	look     look.Look
	menu     *component.Menu
	back     component.Key
	scroller *component.Scroller
	reading  bool
}

// readRecipe is a request that the page serves itself.
type readRecipe struct{}

// NewRecipes makes the page.
func NewRecipes(l look.Look) *Recipes {
	return &Recipes{look: l, menu: component.NewMenu(l), back: component.BackKey(), scroller: component.NewScroller(l)}
}

// Open keeps the place, since the help also leads back here.
func (*Recipes) Open() {}

// Title is for the header.
func (*Recipes) Title() string { return text.T("recipes") }

// Keys lists the keys of the list, or of the text.
func (r *Recipes) Keys() []component.Key {
	if r.reading {
		return append(r.scroller.Keys(), r.back)
	}
	return append(r.menu.Keys(), r.back)
}

// Press leads from the list to a recipe, and back.
func (r *Recipes) Press(msg tea.KeyMsg) []component.Request {
	switch back := component.Pressed(msg, r.back); {
	case back && !r.reading:
		return []component.Request{component.Back{}}
	case back:
		r.reading = false
		r.scroller.Rewind()
	case r.reading:
		r.scroller.Press(msg)
	default:
		r.reading = len(r.menu.Press(msg)) > 0
	}
	return nil
}

// Layout gives the whole page to the list, or to the text.
func (r *Recipes) Layout(now component.Situation, size component.Size) {
	width := size.Width - component.FrameWidth
	content := component.Content{Title: text.T("Put the link to work")}
	switch {
	case len(now.Recipes) == 0:
		content.Lines = now.BusyLines(width)
	case r.reading:
		content = r.recipe(now.Recipes[r.menu.Cursor()], width)
	default:
		content = r.topics(content, now.Recipes, width)
	}
	r.scroller.Layout(content, size)
}

func (r *Recipes) topics(content component.Content, written []recipes.Recipe, width int) component.Content {
	const column = 9
	var entries []component.Entry
	for _, recipe := range written {
		line := entry(look.Pad(recipe.Topic, column)+recipe.Title, readRecipe{})
		if !recipe.Works() {
			line.Note = text.T("not here")
		}
		entries = append(entries, line)
	}
	r.menu.Offer("topics", entries, 0)
	content = r.menu.Under(content, width)
	content.Lines = slices.Concat(content.Lines, []string{""}, r.verdict(written[r.menu.Cursor()], width))
	return content
}

// verdict says how to get the lines, or why there are none.
func (r *Recipes) verdict(recipe recipes.Recipe, width int) []string {
	if recipe.Works() {
		return append(look.Wrap("", text.T("To copy the lines, print them in a shell:"), width), look.Wrap("  ", text.Clean(recipe.Command), width)...)
	}
	var lines []string
	for _, obstacle := range recipe.Obstacles {
		lines = append(lines, look.Wrap(r.look.Mark(steps.Blocked)+" ", text.Clean(text.Paragraph(obstacle.Reason, obstacle.Fix)), width)...)
	}
	return lines
}

func (r *Recipes) recipe(recipe recipes.Recipe, width int) component.Content {
	content := component.Content{Title: recipe.Title, Lines: r.verdict(recipe, width)}
	if !recipe.Works() {
		return content
	}
	content.Lines = append(content.Lines, "")
	for _, line := range recipe.Script()[1:] { // the first is the title
		content.Lines = append(content.Lines, r.fold(text.Clean(line), width)...)
	}
	return content
}

// fold breaks a comment between words. A command is marked where it goes on.
func (r *Recipes) fold(line string, width int) []string {
	if indent, sentence, found := strings.Cut(line, "# "); found && strings.TrimSpace(indent) == "" {
		lines := look.Wrap(indent+"# ", sentence, width)
		for i := range lines {
			lines[i] = r.look.Faint(lines[i])
		}
		return lines
	}
	var lines []string
	for lead := ""; ; lead = r.look.Pick("    ↳ ", "    + ") {
		shown := ansi.Truncate(line, max(2, width-ansi.StringWidth(lead)), "")
		if lines, line = append(lines, lead+shown), strings.TrimPrefix(line, shown); line == "" || shown == "" {
			return lines
		}
	}
}

// View draws the page.
func (r *Recipes) View() []string { return r.scroller.View() }
