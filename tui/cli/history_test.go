package cli_test

import (
	"regexp"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestUndoListsTheActionsAndTakesNothingBack(t *testing.T) {
	h := fixtures.Stuck()
	run(t, h, "undo", "--list").exits(0).says("changed nothing")
	run(t, h, "undo", "--list", "--json").exits(0).says(`"history": []`)
	run(t, h, "apply", "--yes", "--address", steptest.FirstPort+"=10.9.0.1/24").exits(0)
	run(t, h, "undo", "--yes").exits(0)
	before := h.Configuration()

	listed := run(t, h, "undo", "--list").exits(0).out
	if !regexp.MustCompile(`(?s)^\S+ \S+  ip +taken back.*\+\s*address 10.9.0.1/24.* opensm +in force.*-PORTS=ALL`).MatchString(listed) {
		t.Errorf("the list is:\n%s", listed)
	}
	run(t, h, "undo", "opensm", "--list", "--json").exits(0).says(`"step": "opensm"`, `"undone": false`, `+PORTS=0x`)
	steptest.SameConfiguration(t, before, h)
	h.UID = 1000
	run(t, h, "undo", "--list").exits(2).says("needs root")
}

func TestTheHistoryOfTheReleaseIsListed(t *testing.T) {
	run(t, asTheReleaseLeftIt(t), "undo", "--list").exits(0).says("in force", "@@")
}
