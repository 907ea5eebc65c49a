package packages_test

import (
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/probe"
	"ibwizard/steps/steptest"
)

func finishes(t *testing.T, o steptest.Outcome, h *fixtures.Host) steptest.Outcome {
	t.Helper()
	host := probe.NewHost(exec.NewView(t.Context(), h))
	return o.Want(o.Err == nil && len(host.UnfinishedPackages()) == 0 && !host.DpkgInterrupted(), "every package installed")
}

func TestAnUnfinishedPackageIsNeverOKAndItsStepMendsIt(t *testing.T) {
	steptest.Each(t, map[string]string{"packages": "perftest", "opensm": "opensm", "mft": "mstflint"}, func(t *testing.T, name string) {
		step := map[string]string{"perftest": "packages", "opensm": "opensm", "mstflint": "mft"}[name]
		for _, status := range []string{"install ok unpacked", "install ok half-configured", "install reinstreq half-installed"} {
			h := fixtures.Healthy()
			h.CutOffInstall(name, status)
			steptest.On(t, h).Status().Blames("package-unfinished").Says(step + " todo")
			finishes(t, steptest.On(t, h).Run(step).Exits(0).Says("--configure -a", step+" ok"), h)
			steptest.On(t, h).Status().Exits(0).Blames()
		}
	})
}

func TestDpkgsUpdatesCountAboveItsStatusFile(t *testing.T) {
	h := fixtures.Healthy()
	h.Write("/var/lib/dpkg/status", "Package: perftest\nStatus: install ok unpacked\n\nPackage: vim\nStatus: install ok unpacked\n\n"+
		"Package: libibumad3\nStatus: install ok half-configured\n\nPackage: opensm\nStatus: deinstall ok config-files\n")
	h.CutOffInstall("perftest", "install ok installed")
	steptest.On(t, h).Status().Says("the installation of libibumad3 on this host is unfinished").
		Want(len(steptest.Started(h, "dpkg")) == 0, "no dpkg started")
}

func TestAnInstallGoesOnAfterDpkgWasInterruptedElsewhere(t *testing.T) {
	h := fixtures.Healthy()
	h.Purge("perftest")
	h.CutOffInstall("vim", "install ok half-configured")
	finishes(t, steptest.On(t, h).Run("packages").Exits(0), h)
}

func TestMendingStartsNoOpenSMOnAnUncheckedFabric(t *testing.T) {
	h := fixtures.Stuck()
	h.Write("/etc/default/opensm", "PORTS=ALL\n")
	h.CutOffInstall("opensm", "install ok half-configured")
	finishes(t, steptest.On(t, h).Run("packages").Exits(0), h).Want(!steptest.Near(h).Active(), "no opensm yet")
	steptest.On(t, h).Run("opensm").Exits(0).Want(steptest.Near(h).Active(), "an Active link")
}
