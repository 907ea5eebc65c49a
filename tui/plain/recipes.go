package plain

import (
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/recipes"
	"ibwizard/tui/look"
)

// Recipe is one topic of `use`.
type Recipe struct {
	Topic     string       `json:"topic"`
	Title     string       `json:"title"`
	Works     bool         `json:"works"`
	Obstacles []obstacle   `json:"obstacles"`
	Notes     []string     `json:"notes"`
	Parts     []recipePart `json:"parts"`
}

type obstacle struct {
	Reason string `json:"reason"`
	Fix    string `json:"fix"`
}

type recipePart struct {
	Far   bool     `json:"far"`
	Host  *string  `json:"host"`
	Lines []string `json:"lines"`
}

// NewRecipes describes the recipes. No list is nil.
func NewRecipes(written []recipes.Recipe) []Recipe {
	all := []Recipe{}
	for _, recipe := range written {
		entry := Recipe{recipe.Topic, recipe.Title, recipe.Works(), []obstacle{}, list(recipe.Notes), []recipePart{}}
		for _, o := range recipe.Obstacles {
			entry.Obstacles = append(entry.Obstacles, obstacle(o))
		}
		for _, part := range recipe.Parts {
			entry.Parts = append(entry.Parts, recipePart{part.Far, orNull(part.Peer), part.Lines})
		}
		all = append(all, entry)
	}
	return all
}

// Topics lists the recipes, each with the first thing in its way.
func (t Text) Topics(written []recipes.Recipe) []string {
	const column = 9
	var lines []string
	for _, recipe := range written {
		mark, verdict := t.Look.Mark(steps.OK), text.T("It can work here.")
		if !recipe.Works() {
			mark, verdict = t.Look.Mark(steps.Blocked), text.Paragraph(recipe.Obstacles[0].Reason, recipe.Obstacles[0].Fix)
		}
		lead := mark + " " + look.Pad(recipe.Topic, column)
		lines = append(lines, look.Wrap(lead, recipe.Title, t.Width)...)
		lines = append(lines, look.Wrap(look.Pad("", column+2), text.Clean(verdict), t.Width)...)
	}
	example := written[0]
	if working := steps.Where(written, recipes.Recipe.Works); len(working) > 0 {
		example = working[0]
	}
	return append(lines, "", text.Clean(text.F("Name a topic for its lines, as in `%s`.", example.Command)))
}
