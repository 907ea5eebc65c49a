package plain

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"

	"ibwizard/steps"
)

func portsQuestion() steps.Question {
	return steps.Question{
		Form: steps.ChooseMany, Choices: []steps.Choice{{Value: "a"}, {Value: "b"}, {Value: "c"}}, Default: []string{"b"},
		Clean: func(text string) (string, error) { return text, nil },
	}
}

func TestChoicesAreTakenByNumberOrName(t *testing.T) {
	for input, want := range map[string][]string{
		"\n": {"b"}, "1 3\n": {"a", "c"}, "１，３\r\n": {"a", "c"}, "c": {"c"}, "-\n": nil, "4\nd\n0\n2\n": {"b"},
	} {
		ui := &UI{In: strings.NewReader(input), Out: io.Discard}
		if got, err := ui.Ask(t.Context(), portsQuestion()); err != nil || !slices.Equal(got, want) {
			t.Errorf("%q: %q, %v; want %q", input, got, err, want)
		}
	}
}

func TestEndOfInputTakesNoDefault(t *testing.T) {
	ui := &UI{In: strings.NewReader("9\n"), Out: io.Discard}
	if got, err := ui.Ask(t.Context(), portsQuestion()); !errors.Is(err, steps.ErrDeclined) {
		t.Errorf("%q, %v", got, err)
	}
}

func FuzzInterpretGivesOnlyWhatWasOffered(f *testing.F) {
	for _, seed := range []string{"", "-", "1,2", "+3", "a c", "99999999999999999999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, line string) {
		values, _ := interpret(portsQuestion(), line)
		if slices.ContainsFunc(values, func(value string) bool { return !slices.Contains([]string{"a", "b", "c"}, value) }) {
			t.Errorf("%q gave %q", line, values)
		}
	})
}
