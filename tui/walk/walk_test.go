package walk

import (
	"context"
	"errors"
	"slices"
	"testing"

	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
)

func TestTheWalkStopsOnlyWhereSomethingIsLeft(t *testing.T) {
	var report survey.Report
	for i, status := range []steps.Status{steps.OK, steps.Todo, steps.OK, steps.Warn, steps.Failed, steps.Todo} {
		step := survey.Outcome{Description: steps.Description{Name: string(rune('a' + i))}, Result: steps.Result{Status: status}}
		report.Steps = append(report.Steps, step)
	}
	way := New()
	expectStops := func(want ...int) {
		t.Helper()
		var stops []int
		for at := way.Start(report); at < len(report.Steps); at = way.After(report, at) {
			stops = append(stops, at)
		}
		if !slices.Equal(stops, want) {
			t.Errorf("it stops at %v, want %v", stops, want)
		}
	}
	expectStops(1, 3, 4, 5)
	way.Pass(report.Steps[3])
	way.Pass(report.Steps[4])
	way.Skip(report.Steps[5])
	expectStops(1, 4)
}

// recorder is an engine that notes what it is told to do.
type recorder struct {
	calls []string
	busy  error
}

func (r *recorder) note(call string) error {
	r.calls = append(r.calls, call)
	return nil
}

func (r *recorder) Remember(context.Context) error              { return r.note("remember") }
func (r *recorder) SaveAnswers(context.Context) error           { return r.note("save") }
func (r *recorder) Reboot(context.Context, survey.Report) error { return r.note("reboot") }
func (r *recorder) MayReboot(context.Context) error             { return r.busy }

func TestARebootIsOfferedOnlyWhereItIsNeededAndSafe(t *testing.T) {
	waiting := survey.Report{Causes: []steps.Finding{{Kind: &steps.Kind{}, Status: steps.Reboot}}}
	for name, test := range map[string]struct {
		report survey.Report
		busy   error
		want   []string
	}{
		"not needed": {want: []string{"save"}},
		"needed":     {report: waiting, want: []string{"remember", "reboot"}},
		"not safe":   {report: waiting, busy: errors.New("a burn runs"), want: []string{"remember", "save"}},
	} {
		e := &recorder{busy: test.busy}
		_, err := End(t.Context(), e, test.report, func(offer Offer) (Choice, error) {
			choices := offer.Question().Choices
			return Choice(choices[len(choices)-1].Value), nil
		})
		if err != nil || !slices.Equal(e.calls, test.want) {
			t.Errorf("%s: %q, %v; want %q", name, e.calls, err, test.want)
		}
	}
}
