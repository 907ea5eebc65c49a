package probe

import (
	"testing"

	"ibwizard/exec/exectest/check"
)

func TestCountersAreJudgedByTheirRise(t *testing.T) {
	before := Counters{"steady": 5, "rising": 1, "reset": 9}
	check.Equal(t, "rise", Counters{"steady": 5, "rising": 4, "reset": 0, "new": 7}.Since(before), Counters{"rising": 3})
}
