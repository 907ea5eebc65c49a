package steps

import (
	"testing"

	"ibwizard/probe"
)

func TestTheWorstPortSpeaksForTheStepInAnyOrder(t *testing.T) {
	a, b := &probe.Port{ID: probe.PortID{Number: 1}}, &probe.Port{ID: probe.PortID{Number: 2}}
	writes := []func(*Result){
		func(r *Result) { r.SetFor(a, OK, "well") },
		func(r *Result) { r.WaitAt(b, Detect, "no driver") },
		func(r *Result) { r.SetFor(b, Unknown, "unread") },
	}
	for _, order := range [][]int{{0, 1, 2}, {2, 1, 0}, {1, 0, 2}, {1, 2, 0}} {
		result := Because(Skipped, "nothing")
		for _, i := range order {
			writes[i](&result)
		}
		if result.Status != Blocked || result.Summary != "no driver" || result.WaitsFor != Detect || len(result.Ports) != 2 {
			t.Errorf("in the order %v: %+v", order, result)
		}
	}
}

func TestAPortThatCannotBeReadIsNotCoveredByOneThatIsWell(t *testing.T) {
	var result Result
	result.SetFor(&probe.Port{ID: probe.PortID{Number: 1}}, Unknown, "unread")
	if result.SetFor(&probe.Port{ID: probe.PortID{Number: 2}}, OK, "well"); result.Status != Unknown {
		t.Errorf("got %s", result.Status)
	}
}
