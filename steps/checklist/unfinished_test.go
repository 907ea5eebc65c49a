package checklist_test

import (
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/probe"
)

func (o outcome) finishes(t *testing.T, h *fixtures.Host) outcome {
	t.Helper()
	host := probe.NewHost(exec.NewView(t.Context(), h))
	return o.want(o.err == nil && len(host.UnfinishedPackages()) == 0 && !host.DpkgInterrupted(), "every package installed")
}

func TestAnUnfinishedPackageIsNeverOKAndItsStepMendsIt(t *testing.T) {
	each(t, map[string]string{"packages": "perftest", "opensm": "opensm", "mft": "mstflint"}, func(t *testing.T, name string) {
		step := map[string]string{"perftest": "packages", "opensm": "opensm", "mstflint": "mft"}[name]
		for _, status := range []string{"install ok unpacked", "install ok half-configured", "install reinstreq half-installed"} {
			h := fixtures.Healthy()
			h.CutOffInstall(name, status)
			on(t, h).status().blames("package-unfinished").says(step + " todo")
			on(t, h).run(step).exits(0).says("--configure -a", step+" ok").finishes(t, h)
			on(t, h).status().exits(0).blames()
		}
	})
}

func TestDpkgsUpdatesCountAboveItsStatusFile(t *testing.T) {
	h := fixtures.Healthy()
	h.Write("/var/lib/dpkg/status", "Package: perftest\nStatus: install ok unpacked\n\nPackage: vim\nStatus: install ok unpacked\n\n"+
		"Package: libibumad3\nStatus: install ok half-configured\n\nPackage: opensm\nStatus: deinstall ok config-files\n")
	h.CutOffInstall("perftest", "install ok installed")
	on(t, h).status().says("the installation of libibumad3 on this host is unfinished").want(len(started(h, "dpkg")) == 0, "no dpkg started")
}

func TestAnInstallGoesOnAfterDpkgWasInterruptedElsewhere(t *testing.T) {
	h := fixtures.Healthy()
	h.Purge("perftest")
	h.CutOffInstall("vim", "install ok half-configured")
	on(t, h).run("packages").exits(0).finishes(t, h)
}

func TestMendingStartsNoOpenSMOnAnUncheckedFabric(t *testing.T) {
	h := fixtures.Stuck()
	h.Write("/etc/default/opensm", "PORTS=ALL\n")
	h.CutOffInstall("opensm", "install ok half-configured")
	on(t, h).run("packages").exits(0).finishes(t, h).want(!near(h).Active(), "no opensm yet")
	on(t, h).run("opensm").exits(0).want(near(h).Active(), "an Active link")
}
