package packages_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestMissingKernelModulesAreNamed(t *testing.T) {
	without := func(h *fixtures.Host) *fixtures.Host {
		h.Modules["mlx4_ib"] = false
		h.Reply("^modinfo", 1, "modinfo: ERROR: Module mlx4_ib not found.\n")
		return h
	}
	ubuntu := without(steptest.Runs(fixtures.Stuck(), "ubuntu", "debian", "22.04", "apt-get"))
	steptest.On(t, ubuntu).Fix("dry-run").Blames("kernel-modules-missing").Says("--force-confold linux-modules-extra-6.1.0-59-amd64")
	steptest.On(t, without(fixtures.Stuck())).Fix().Blames("kernel-modules-missing").ChangesNothing()
}
