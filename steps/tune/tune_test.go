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
