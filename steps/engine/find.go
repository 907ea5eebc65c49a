package engine

import (
	"strconv"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/steps"
)

// Numbered is how many steps have a number. Later ones go by name.
const Numbered = 8

// Find takes a step's name or number.
func Find(checklist []steps.Step, name string) (steps.Step, error) {
	wanted := strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(steps.Tidy(name)))
	var names []string
	for i, step := range checklist {
		if step.Describe().Name == wanted || (i < Numbered && strconv.Itoa(i+1) == wanted) {
			return step, nil
		}
		names = append(names, step.Describe().Name)
	}
	unknown := text.Errorf("there is no step %q (the steps are %s)", name, text.Series(names))
	return nil, steps.BadInput("%v", steps.Suggest(unknown, wanted, names))
}
