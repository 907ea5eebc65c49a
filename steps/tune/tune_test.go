package tune_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestTuneIsPreviewedAppliedAndUndone(t *testing.T) {
	const governor = "/sys/devices/system/cpu/cpufreq/policy0/scaling_governor"
	h := fixtures.Healthy()
	h.Write(governor, "powersave\n")
	before := h.Configuration()
	steptest.On(t, h).Apply().Exits(0).ChangesNothing()
	steptest.On(t, h).Run("tune", "dry-run").Blames("cpu-governor", "memlock-limited").Says("memlock unlimited").ChangesNothing()
	steptest.On(t, h).Run("tune").Exits(0).Blames().Want(h.Files[governor].Content == "performance\n", "the performance governor")
	steptest.On(t, h).Undo("tune")
	steptest.SameConfiguration(t, before, h)
}

func TestWhatIsTunedAlreadyIsLeftAlone(t *testing.T) {
	h := steptest.Ethernet()
	h.Write("/sys/devices/system/cpu/cpufreq/policy0/scaling_governor", "performance\n")
	h.Write("/etc/security/limits.conf", "* soft memlock unlimited\n")
	steptest.Near(h).MTU = 9000
	steptest.On(t, h).Run("tune").Exits(0).Blames().ChangesNothing().Says("mtu-small: enp98s0").NeverSays("mtu-small: enp17s0")
}

func TestUndoKeepsAGovernorThatWasSetSince(t *testing.T) {
	const first, second = "/sys/devices/system/cpu/cpufreq/policy0/scaling_governor",
		"/sys/devices/system/cpu/cpufreq/policy1/scaling_governor"
	h := fixtures.Healthy()
	h.Write(first, "powersave\n")
	h.Write(second, "powersave\n")
	steptest.On(t, h).Run("tune").Exits(0)
	h.Write(second, "schedutil\n")
	steptest.On(t, h).Undo("tune").Keeps(h, first, "powersave").Keeps(h, second, "schedutil")
}
