package unfinished_test

import (
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

// atSwitch finds the change that switches port 2.
func atSwitch(t *testing.T, answers ...string) int {
	counted := &fixtures.Mishap{}
	steptest.On(t, steptest.LivedIn(t)).Under(counted).Run("linktype", answers...)
	return 1 + slices.IndexFunc(counted.Changes(), func(op exec.Op) bool { return strings.Contains(op.Shell(), "mlx4_port2") })
}

func TestInterruptedSwitchGivesTheOtherPortBack(t *testing.T) {
	answers := []string{"port=11:00.0/2", "link-type=eth"}
	at := atSwitch(t, answers...)
	steptest.Each(t, map[string]fixtures.Manner{"signal": fixtures.SignalAfter, "failure": fixtures.FailAfter,
		"kill": fixtures.KillAfter}, func(t *testing.T, manner fixtures.Manner) {
		h := steptest.LivedIn(t)
		before := h.Configuration()
		o := steptest.On(t, h).Under(&fixtures.Mishap{At: at, Manner: manner}).Run("linktype", answers...)
		if manner == fixtures.KillAfter {
			steptest.On(t, h).Status().Says("warning action-unfinished")
			steptest.On(t, h).Run("linktype", "dry-run").Says("ip address replace 10.9.0.1/24").ChangesNothing()
			o = steptest.On(t, h).Run("detect").Says("An earlier run of this step was cut off")
		}
		for _, name := range []string{"0000:11:00.0/1", "0000:11:00.0/1 stor0", "opensm@0x0002c90300a10001.service"} {
			o.Want(before[name] != "" && h.Configuration()[name] == before[name], "%s back", name)
		}
		if manner == fixtures.KillAfter {
			steptest.On(t, h).Status().Says("warning action-unfinished", "the rest is not done")
			steptest.On(t, h).Run("linktype", answers...).Succeeds("in the same run again")
		}
		steptest.On(t, h).Status().NeverSays("action-unfinished")
	})
}
