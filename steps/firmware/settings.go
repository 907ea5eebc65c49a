package firmware

import (
	"cmp"
	"errors"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// describeSettings reads the whole table, which takes seconds, only where the step was asked for and has nothing to burn.
func describeSettings(env steps.Env, result *steps.Result) {
	cards := steps.Where(env.Cards(), (*probe.Card).Flashable)
	if len(cards) == 0 || optionImage.Get(env) != "" {
		return
	}
	if !env.Requested || env.Doctor {
		for _, card := range cards {
			describeNICMode(card, nil, result)
		}
		result.Detail("`%s` lists the settings that each card stores.", env.Command("run", "firmware"))
		return
	}
	tables := probe.Each(cards, func(card *probe.Card) table {
		settings, err := card.Settings()
		return table{card, settings, err}
	})
	result.Settings = map[string][]probe.Setting{}
	// What stands out on any card comes before the hundreds of rows that do not.
	for _, t := range tables {
		if len(t.settings) > 0 {
			result.Settings[t.card.Label()] = t.settings
		}
		t.describeChanged(result)
		describeNICMode(t.card, t.settings, result)
	}
	for _, t := range tables {
		t.describeRest(result)
	}
}

// table is what a card stores, or why that is not known.
type table struct {
	card     *probe.Card
	settings []probe.Setting
	err      error
}

func standsOut(setting probe.Setting) bool { return setting.Changed() || setting.Pending() }

func (t table) hasDefaults() bool {
	return slices.ContainsFunc(t.settings, func(s probe.Setting) bool { return s.Default != "" })
}

func (t table) describeChanged(result *steps.Result) {
	switch changed := steps.Where(t.settings, standsOut); {
	case errors.Is(t.err, exec.ErrUnknown):
	case t.err != nil:
		result.Detail("The settings of %s were not read: %v.", t.card.Label(), t.err)
	case len(t.settings) == 0:
		result.Detail("%s stores no settings that the tool can read.", t.card.Label())
	case len(changed) > 0:
		result.Detail("Stored settings of %s that differ from the default, or from what it runs:", t.card.Label())
		addRows(result, changed)
	case t.hasDefaults():
		result.Detail("No stored setting of %s differs from the default.", t.card.Label())
	}
}

func (t table) describeRest(result *steps.Result) {
	rest := slices.DeleteFunc(slices.Clone(t.settings), standsOut)
	switch {
	case len(rest) == 0:
	case !t.hasDefaults():
		result.Detail("Stored settings of %s, whose firmware does not tell the defaults:", t.card.Label())
	case len(rest) < len(t.settings):
		result.Detail("The other stored settings of %s:", t.card.Label())
	default:
		result.Detail("Stored settings of %s:", t.card.Label())
	}
	addRows(result, rest)
}

// addRows goes past Result.Detail, which would drop a row that another card has too.
func addRows(result *steps.Result, settings []probe.Setting) {
	for _, s := range settings {
		row := text.F("  %s: %s", s.Name, cmp.Or(s.Next, "N/A"))
		switch {
		case s.Changed() && s.Pending():
			row = text.F("  %s: %s, default %s, now %s", s.Name, s.Next, s.Default, s.Current)
		case s.Changed():
			row = text.F("  %s: %s, default %s", s.Name, s.Next, s.Default)
		case s.Pending():
			row = text.F("  %s: %s, now %s", s.Name, s.Next, s.Current)
		}
		result.Details = append(result.Details, row)
	}
}
