package engine_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

// The properties run the same few cases each time. -rapid.seed and -rapid.checks try others.
func TestMain(m *testing.M) {
	_, _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "8"), flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func TestUndoRestoresWhateverWasApplied(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		h := rapid.SampledFrom([]func() *fixtures.Host{fixtures.Stuck, fixtures.Healthy, steptest.Ethernet}).Draw(t, "host")()
		before := h.Configuration()
		for range rapid.IntRange(1, 3).Draw(t, "runs") {
			mode := rapid.SampledFrom([]string{"ib", "eth"}).Draw(t, "mode")
			answers := []string{"link-type=" + mode}
			if subnet := rapid.IntRange(0, 2).Draw(t, "subnet"); subnet > 0 {
				extras := map[string][]string{"ib": {"mtu=2000", "ipoib-mode=connected", "ipoib-mode=datagram"},
					"eth": {"mtu=9000", "mtu=1500", "speed=56G"}}
				answers = append(answers, fmt.Sprintf("address=%s=10.9.%d.1/24", steptest.FirstPort, subnet),
					rapid.SampledFrom(extras[mode]).Draw(t, "extra"))
			}
			steptest.On(t, h).Apply(answers...).Exits(0)
		}
		for left := 12; ; left-- {
			o := steptest.On(t, h).Undo("")
			if o.Want(o.Err == nil && left > 0, "an undo that ends"); strings.Contains(o.Text, "nothing to take back") {
				break
			}
		}
		steptest.SameConfiguration(t, before, h)
	})
}

func TestUndoKeepsALaterEditAndSaysWhatStays(t *testing.T) {
	h := fixtures.Stuck()
	h.Purge("opensm")
	steptest.On(t, h).Run("opensm").Exits(0)
	h.Write("/etc/default/opensm", "PORTS=NONE # mine\n")
	steptest.On(t, h).Undo("").Says("/etc/default/opensm was edited since", "Not taken back: the installation of opensm").
		Want(h.Files["/etc/default/opensm"].Content == "PORTS=NONE # mine\n", "the edit kept")
}

func TestDamagedJournalStopsUndo(t *testing.T) {
	h := steptest.Addressed(t)
	for name := range h.Files {
		if strings.HasPrefix(name, state.Dir+"/journal/") {
			h.Write(name, "{half")
		}
	}
	steptest.On(t, h).Undo("").Refuses("state-damaged")
}
