package tui

import (
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps/checklist"
	"ibwizard/steps/engine"
	"ibwizard/tui/plain"
)

func TestNoOldVerdictStandsBesideNewFacts(t *testing.T) {
	for verdict, doctor := range map[string]bool{"No fault was found": true, "Nothing is left to do": false} {
		host := fixtures.Healthy()
		config := engine.Config{Steps: checklist.Steps(), Doctor: doctor, UI: &plain.UI{}}
		e, err := engine.Open(t.Context(), config, []exec.Machine{host}, nil)
		if err != nil {
			t.Fatal(err)
		}
		m := newModel(t.Context(), e, &NewScreen().bridge, Options{})
		shows := func(text string, want bool) {
			t.Helper()
			if frame := m.View(); strings.Contains(frame, text) != want {
				t.Errorf("want %q shown to be %t:\n%s", text, want, frame)
			}
		}
		m.Update(m.surveyAfter(nil))
		shows(verdict, true)

		host.StopSM()
		m.Update(glanced{e.Glance(t.Context())})
		shows("needs a subnet manager", true)
		shows("Active", false)
		shows(verdict, false)
		ending := m.ending()
		ending.doctor = true
		if lines := ending.Lines(m.Look, 80); strings.Contains(lines[0], "No fault") {
			t.Errorf("leaving now says %q", lines)
		}
		m.Update(engine.Waiting{For: "the subnet manager"})
		shows("Waiting for the subnet manager.", true)
		m.Update(engine.Waiting{For: "the subnet manager", Over: true})
		shows("Waiting", false)
	}
}
