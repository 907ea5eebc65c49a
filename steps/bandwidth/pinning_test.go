package bandwidth_test

import (
	"slices"
	"strings"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

// unequalPair has sixteen CPUs here, and two on the peer.
func unequalPair(t *testing.T) (here, peer *fixtures.Host) {
	here, peer = steptest.AddressedPair(t, "ib")
	here.Write("/sys/devices/system/cpu/online", "0-15\n")
	return here, peer
}

func TestEachEndRunsOnItsCPUs(t *testing.T) {
	type pinned struct {
		flags                []string
		here, peer, settings string
	}
	steptest.Each(t, map[string]pinned{
		"neither":    {},
		"both":       {[]string{"cpus=1，0"}, "0-1", "0-1", "CPUs 0-1"},
		"each":       {[]string{"cpus=8, 0-3", "cpus=peer:62:00.0=1"}, "0-3,8", "1", "CPUs 0-3,8/1"},
		"one":        {[]string{"cpus=11:00.0/1=9", "bidirectional"}, "9", "", "both ways, CPUs 9/auto"},
		"other tool": {[]string{"cpus=1", "test=tcp"}, "1", "1", "CPUs 1"},
	}, func(t *testing.T, p pinned) {
		here, peer := unequalPair(t)
		o := steptest.On(t, here, peer).Run("bandwidth", p.flags...).Exits(0)
		got := []string{strings.Join(here.Pinned, " "), strings.Join(peer.Pinned, " "), o.Measurements()[0].Settings}
		o.Want(slices.Equal(got, []string{p.here, p.peer, p.settings}), "%+v, not %q", p, got)
	})
}

func TestPinningThatCannotHoldIsRefusedBeforeAnythingRuns(t *testing.T) {
	here, peer := unequalPair(t)
	rig := steptest.On(t, here, peer)
	rig.Run("bandwidth", "cpus=0-3").Refuses("bad-input").Says("online on peer are 0-1, without 2-3", "--cpus peer:62:00.0/1=LIST")
	rig.Run("bandwidth", "cpus=3-1").Refuses("bad-input").Says("not a list of CPUs")
	delete(peer.Files, "/usr/bin/taskset")
	o := rig.Run("bandwidth", "cpus=0").Refuses("bad-input").Says("peer has none")
	o.Want(len(here.Pinned)+len(peer.Pinned) == 0, "no test started")
}

func TestAPinnedResultIsComparedOnlyWithItsLike(t *testing.T) {
	rig := steptest.On(t, fixtures.Healthy())
	rig.Run("bandwidth").Exits(0)
	o := rig.Run("bandwidth", "cpus=1").Exits(0)
	o.Want(o.Measurements()[0].Previous == nil, "no earlier result")
	o = rig.Run("bandwidth", "cpus=1").Exits(0)
	o.Want(o.Measurements()[0].Previous != nil, "the earlier pinned result")
}
