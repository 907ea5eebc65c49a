package packages_test

import (
	"path"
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

func TestOnlyWhatIsMissingIsInstalledAndNeverOpenSM(t *testing.T) {
	h := steptest.Bare()
	steptest.On(t, h).Run("packages").Exits(0).Says("rdma-core", "ibverbs-providers").
		Want(len(steptest.Started(h, "opensm")) == 0, "no opensm")
	steptest.On(t, h).Run("packages").Exits(0).ChangesNothing()
	h.Purge("perftest")
	steptest.On(t, h).Status().Says("package-missing: this host lacks perftest")
	steptest.On(t, h).Run("packages").Exits(0).Says("--force-confold perftest\n")
}

func TestEachFaultOfTheStackIsNamedAndStaysMended(t *testing.T) {
	unload := func(module string) func(*fixtures.Host) { return func(h *fixtures.Host) { h.Modules[module] = false } }
	steptest.Each(t, map[string]func(*fixtures.Host){
		"rdma-driver-not-loaded": unload("mlx4_ib"),
		"verbs-not-loaded":       unload("ib_uverbs"),
		"umad-not-loaded":        unload("ib_umad"),
		"module-not-loaded":      unload("rdma_ucm"),
		"module-not-at-boot":     func(h *fixtures.Host) { h.Write("/etc/rdma/modules/infiniband.conf", "ib_ipoib\n# ib_umad\n") },
		"provider-missing":       func(h *fixtures.Host) { h.Purge("ibverbs-providers") },
	}, func(t *testing.T, damage func(*fixtures.Host)) {
		h := fixtures.Healthy()
		damage(h)
		steptest.On(t, h).Status().Blames(path.Base(t.Name()))
		steptest.On(t, h).Run("packages").Exits(0).Blames()
		h.Reboot()
		steptest.On(t, h).Status().Exits(0).Blames()
	})
}
