package answers

import (
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
)

// Read parses answers as flags spell them.
func Read(options []steps.Option, spelled steps.Answers, place exec.Self) (steps.Sheet, error) {
	sheet := steps.Sheet{}
	for _, option := range options {
		for _, typed := range spelled[option.Name] {
			if err := addTyped(sheet, option, typed, place); err != nil {
				return nil, steps.BadInput("--%s: %v", option.Name, err)
			}
		}
	}
	return sheet, nil
}

func addTyped(sheet steps.Sheet, option steps.Option, typed string, place exec.Self) error {
	parts := []string{typed}
	if option.Repeats {
		parts = strings.Split(steps.Tidy(typed), ",")
	}
	for _, part := range parts {
		answer, err := option.Read(part, place)
		if err == nil {
			err = add(sheet, option, answer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// add passes over an answer that is there already, and refuses one that contradicts another.
func add(sheet steps.Sheet, option steps.Option, answer steps.Answer) error {
	for _, earlier := range sheet[option.Name] {
		switch {
		case earlier.String() == answer.String():
			return nil
		case earlier.Port == answer.Port && !option.Repeats:
			return text.Errorf("both %s and %s were given", earlier, answer)
		}
	}
	sheet[option.Name] = append(sheet[option.Name], answer)
	return nil
}
