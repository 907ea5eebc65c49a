package steps_test

import (
	"os"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
	"ibwizard/steps/testdata/2f9e5c0/motd"
	"ibwizard/steps/testdata/2f9e5c0/tune"
)

func TestReleasedTuneIsUnchanged(t *testing.T) {
	const released = "eacfb6e351080b739a60181611b5ef3d0b4bc7e579c8f337f1e6e4af4cb052b6"
	if source, err := os.ReadFile("testdata/2f9e5c0/tune/tune.go"); err != nil || exec.Blob(source).SHA256() != released {
		t.Errorf("the released step was edited (%v); mend the contract instead", err)
	}
}

func TestReleasedTuneStillRuns(t *testing.T) {
	const governor = "/sys/devices/system/cpu/cpufreq/policy0/scaling_governor"
	h := fixtures.Healthy()
	h.Write(governor, "powersave\n")
	before, rig := h.Configuration(), steptest.On(t, h).With(tune.Step{})
	if _, released := rig.Step("tune").(tune.Step); !released {
		t.Fatal("the rig has today's step")
	}
	rig.Apply().Exits(0).Says("tune skipped").ChangesNothing()
	rig.Run("tune", "dry-run").Blames("cpu-governor", "memlock-limited").ChangesNothing()
	rig.Run("tune").Exits(0).Blames().Keeps(h, governor, "performance").
		Keeps(h, "/etc/security/limits.d/90-ibwizard.conf", "memlock unlimited")
	rig.Run("tune").Exits(0).ChangesNothing()
	rig.Undo("tune").Exits(0).Keeps(h, governor, "powersave")
	steptest.SameConfiguration(t, before, h)
}

const racks = "/etc/motd.d/racks"

func TestReleasedStepTakesOptionsInstallsAndIsUndone(t *testing.T) {
	h := fixtures.Healthy()
	h.Purge("ethtool")
	rig := steptest.On(t, h).With(motd.Step{})
	rig.Apply().Exits(0).Says("motd skipped").ChangesNothing()
	rig.Apply("rack=b2", "rack=62:00.0/1=c3", "floor=４").Exits(0).Says("apt-get install", "the racks of 2 ports are noted").
		Keeps(h, racks, "11:00.0/1: rack B2, floor 4", "62:00.0/1: rack C3, floor 4").
		Want(len(steptest.Started(h, "sync "+racks)) == 1, "one sync, since a mark lasts for the action")
	rig.Undo("motd").Exits(0).Says("Not taken back: the installation of ethtool").Want(h.Files[racks].Content == "", "the file gone")
}

func TestReleasedStepAsks(t *testing.T) {
	h := fixtures.Healthy()
	steptest.On(t, h).With(motd.Step{}).Typing("two words\nz9\nd4\ne5\ny\ny\n").Run("motd").Exits(0).
		Says("Rack of 11:00.0/1", "rack is one word", "rack is full").Keeps(h, racks, "11:00.0/1: rack D4", "62:00.0/1: rack E5")

	h = fixtures.Healthy()
	steptest.On(t, h).With(motd.Step{}).Run("motd").Exits(0).Keeps(h, racks, "11:00.0/1: rack A1", "62:00.0/1: rack A1")
}

func TestReleasedStepRefuses(t *testing.T) {
	rig := steptest.On(t, fixtures.Healthy()).With(motd.Step{})
	rig.Run("motd", "rack=two words").Refuses("bad-input").Says("a rack is one word")
	rig.Run("motd", "floor=100").Refuses("bad-input")
	rig.Run("motd", "floor=13").Refuses("no-such-floor").Says("there is no floor 13", "--any-floor")
	rig.Run("motd", "floor=13", "any-floor").Exits(0)
}
