package checklist_test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"ibwizard/exec/state"
	"ibwizard/fixtures"
)

// The properties run the same few cases each time. -rapid.seed and -rapid.checks try others.
func TestMain(m *testing.M) {
	_, _, _ = flag.Set("rapid.seed", "1"), flag.Set("rapid.checks", "8"), flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

func TestUndoRestoresWhateverWasApplied(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		h := rapid.SampledFrom([]func() *fixtures.Host{fixtures.Stuck, fixtures.Healthy, ethernet}).Draw(t, "host")()
		before := h.Configuration()
		for range rapid.IntRange(1, 3).Draw(t, "runs") {
			mode := rapid.SampledFrom([]string{"ib", "eth"}).Draw(t, "mode")
			answers := []string{"link-type=" + mode}
			if subnet := rapid.IntRange(0, 2).Draw(t, "subnet"); subnet > 0 {
				extras := map[string][]string{"ib": {"mtu=2000", "ipoib-mode=connected", "ipoib-mode=datagram"}, "eth": {"mtu=9000", "mtu=1500", "speed=56G"}}
				answers = append(answers, fmt.Sprintf("address=%s=10.9.%d.1/24", firstPort, subnet), rapid.SampledFrom(extras[mode]).Draw(t, "extra"))
			}
			on(t, h).apply(answers...).exits(0)
		}
		for left := 12; ; left-- {
			o := on(t, h).undo("")
			if o.want(o.err == nil && left > 0, "an undo that ends"); strings.Contains(o.text, "nothing to take back") {
				break
			}
		}
		sameConfiguration(t, before, h)
	})
}

func TestUndoKeepsALaterEditAndSaysWhatStays(t *testing.T) {
	h := fixtures.Stuck()
	h.Purge("opensm")
	on(t, h).run("opensm").exits(0)
	h.Write("/etc/default/opensm", "PORTS=NONE # mine\n")
	on(t, h).undo("").says("/etc/default/opensm was edited since", "Not taken back: the installation of opensm").
		want(h.Files["/etc/default/opensm"].Content == "PORTS=NONE # mine\n", "the edit kept")
}

func TestDamagedJournalStopsUndo(t *testing.T) {
	h := addressed(t)
	for name := range h.Files {
		if strings.HasPrefix(name, state.Dir+"/journal/") {
			h.Write(name, "{half")
		}
	}
	on(t, h).undo("").refuses("state-damaged")
}

func TestTuneIsPreviewedAppliedAndUndone(t *testing.T) {
	const governor = "/sys/devices/system/cpu/cpufreq/policy0/scaling_governor"
	h := fixtures.Healthy()
	h.Write(governor, "powersave\n")
	before := h.Configuration()
	on(t, h).apply().exits(0).changesNothing()
	on(t, h).run("tune", "dry-run").blames("cpu-governor", "memlock-limited").says("memlock unlimited").changesNothing()
	on(t, h).run("tune").exits(0).blames().want(h.Files[governor].Content == "performance\n", "the performance governor")
	on(t, h).undo("tune")
	sameConfiguration(t, before, h)
}
