package packages_test

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/steptest"
)

// debian is a host with a package database, and a bundle whose installer behaves as NVIDIA's does over leftovers.
type debian struct {
	*fixtures.Host
	// depends has every package, with the library that it needs.
	depends   map[string]string
	installed map[string]bool
	// marks is what the installer takes for a leftover, and install what it does once there is none.
	marks   *regexp.Regexp
	install func() exec.Output
	offline bool
}

func newDebian(h *fixtures.Host, bundle string) *debian {
	d := &debian{
		Host: steptest.Modern(h), installed: map[string]bool{},
		marks: regexp.MustCompile(`libibverbs|libibumad|librdmacm|opensm(\d|$)|libosm|rdma-core|mstflint`),
		depends: map[string]string{
			"rdma-core": "", "mstflint": "", "libibverbs1": "", "libibumad3": "", "librdmacm1": "libibverbs1",
			"libopensm9": "", "libosmcomp5": "", "libosmvendor5": "libibumad3", "opensm": "libosmvendor5", "libopensmtpd0": "",
			"ibverbs-providers": "libibverbs1", "ibverbs-utils": "libibverbs1", "rdmacm-utils": "librdmacm1",
			"perftest": "librdmacm1", "infiniband-diags": "libibumad3",
		},
		install: func() exec.Output { return exec.Output{} },
	}
	for name := range d.depends {
		d.installed[name] = true
	}
	h.Write("/root/"+bundle, "")
	h.Write("/lib/modules/6.1.0-59-amd64/build", "")
	h.Archives["/root/"+bundle] = map[string]fixtures.File{
		"ofed/mlnxofedinstall": {Mode: 0o755}, "ofed/.supported_kernels": {Content: "6.1.0-59-amd64\n"},
	}
	h.Commands["apt-get"], h.Commands["dpkg-query"], h.Commands["mlnxofedinstall"] = d.apt, d.query, d.installer
	return d
}

func (d *debian) add(name, needs string) { d.depends[name], d.installed[name] = needs, true }

func (d *debian) list() []string { return slices.Sorted(maps.Keys(d.installed)) }

// withDependants lists the installed packages that match, and those that need one of them.
func (d *debian) withDependants(pattern *regexp.Regexp) []string {
	return steps.Where(d.list(), func(name string) bool {
		for ; name != ""; name = d.depends[name] {
			if pattern.MatchString(name) {
				return true
			}
		}
		return false
	})
}

func (d *debian) apt(argv []string) exec.Output {
	if argv[1] == "remove" && argv[2] == "--simulate" {
		return exec.Output{Text: lines("Remv ", d.withDependants(regexp.MustCompile(argv[3])))}
	}
	if argv[1] == "install" && d.offline {
		return exec.Output{Exit: 100, Text: "E: Unable to fetch some archives, maybe run apt-get update or try with --fix-missing?\n"}
	}
	for _, name := range argv[2:] {
		if _, known := d.depends[name]; !known {
			continue
		}
		action := "start"
		if argv[1] == "install" {
			d.installed[name] = true
			d.Install(name)
		} else {
			action = "stop"
			delete(d.installed, name)
			d.Remove(name)
		}
		if name == "opensm" {
			d.Apply(context.Background(), exec.Run("systemctl", action, "opensm.service"), exec.Discard)
		}
	}
	return exec.Output{}
}

func (d *debian) query([]string) exec.Output { return exec.Output{Text: lines("installed ", d.list())} }

func (d *debian) installer(argv []string) exec.Output {
	if slices.Contains(argv, "--check-deps-only") {
		return exec.Output{}
	}
	if left := d.withDependants(d.marks); len(left) > 0 {
		return exec.Output{Exit: 174, Text: "Those packages should be removed before uninstalling MLNX_OFED_LINUX:\n\n" + strings.Join(left, " ") + "\n"}
	}
	return d.install()
}

func lines(prefix string, names []string) (text string) {
	for _, name := range names {
		text += prefix + name + "\n"
	}
	return text
}

func failedModules() exec.Output {
	return exec.Output{Exit: 1, Text: "Error: mlnx-ofed-kernel-modules installation failed!\n"}
}

func TestNothingIsLeftThatStopsNVIDIAsInstaller(t *testing.T) {
	d := newDebian(fixtures.Healthy(), ofedBundle)
	d.install = func() exec.Output {
		steptest.WithOFED(d.Host, "MLNX_OFED_LINUX-24.10-1.1.4.0")
		d.Install("ibverbs-providers", "ibverbs-utils", "rdmacm-utils", "infiniband-diags", "perftest")
		return exec.Output{}
	}
	o := steptest.On(t, d.Host).Run("packages", "ofed="+ofedBundle).Exits(0).Says("libopensm9 libosmcomp5")
	o.Want(slices.Equal(d.list(), []string{"libopensmtpd0"}), "only the mail server's library left, not %v", d.list())
}

func TestLibpcapKeepsLibibverbsWhereTheInstallerDoes(t *testing.T) {
	steptest.Each(t, map[string][2]string{"Ubuntu": {"ubuntu", "24.04"}, "Debian": {"debian", "13"}}, func(t *testing.T, os [2]string) {
		bundle := "MLNX_OFED_LINUX-24.10-1.1.4.0-" + os[0] + os[1] + "-x86_64.tgz"
		d := newDebian(steptest.Runs(steptest.Ethernet(), os[0], "debian", os[1], "apt-get"), bundle)
		d.add("libpcap0.8t64", "libibverbs1")
		d.add("tcpdump", "libpcap0.8t64")
		d.marks = regexp.MustCompile(strings.TrimPrefix(d.marks.String(), "libibverbs|"))
		o := steptest.On(t, d.Host).Run("packages", "ofed="+bundle).Succeeds("in the installation").Says("mlnxofedinstall --without-fw-update")
		o.Want(d.installed["tcpdump"] && d.installed["libibverbs1"], "tcpdump and its libraries kept, not %v", d.list())
	})
}

const rhelBundle = "MLNX_OFED_LINUX-24.10-1.1.4.0-rhel9.4-x86_64.tgz"

func rhelWithBundle() *fixtures.Host {
	h := steptest.Runs(newDebian(steptest.Ethernet(), rhelBundle).Host, "rhel", "fedora", "9.4", "dnf")
	h.Provide("rpm")
	h.Reply("^rpm --query --queryformat=installed", 1, "installed rdma-core\ninstalled libibverbs\npackage opensm is not installed\n")
	h.Reply("^rpm .* --whatrequires", 1, "required by libibverbs\nno package requires libibverbs\n")
	h.Commands["mlnxofedinstall"] = func([]string) exec.Output { return exec.Output{} }
	return h
}

func TestRPMsStopTheInstallerOnlyIfTheyRequireAPackageByName(t *testing.T) {
	steptest.On(t, rhelWithBundle()).Run("packages", "ofed="+rhelBundle).Exits(0).Says("These are removed: libibverbs rdma-core.")

	h := rhelWithBundle()
	h.Reply("^rpm .* --whatrequires", 0, "required by glusterfs-rdma\n")
	steptest.On(t, h).Run("packages", "ofed="+rhelBundle).Refuses("ofed-removes-packages").Says("glusterfs-rdma")
}

func TestRPMsThatAFailedInstallerRemovedArePutBack(t *testing.T) {
	h := rhelWithBundle()
	h.Reply("^dnf install", 0, "")
	h.Commands["mlnxofedinstall"] = func(argv []string) exec.Output {
		if slices.Contains(argv, "--check-deps-only") {
			return exec.Output{}
		}
		h.Reply("^rpm --query --queryformat=installed", 1, "installed rdma-core\npackage libibverbs is not installed\n")
		return failedModules()
	}
	steptest.On(t, h).Run("packages", "ofed="+rhelBundle).Says("packages failed", "==> install libibverbs\n")
}

func TestFailedInstallerPutsBackWhatWasRemoved(t *testing.T) {
	steptest.Each(t, map[string]func(*debian){
		"over a package of its own list": func(d *debian) {
			d.add("libucx0", "")
			d.marks = regexp.MustCompile("ucx")
		},
		"before it installs anything": func(d *debian) { d.install = failedModules },
		"after its scripts": func(d *debian) {
			d.install = func() exec.Output {
				d.Provide("ofed_info")
				d.Reply("^ofed_info", 0, "MLNX_OFED_LINUX-24.10-1.1.4.0:\n")
				return failedModules()
			}
			d.Commands["ofed_uninstall.sh"] = func([]string) exec.Output {
				delete(d.Files, "/usr/bin/ofed_info")
				return exec.Output{}
			}
		},
	}, func(t *testing.T, fail func(*debian)) {
		for _, h := range []*fixtures.Host{fixtures.Healthy(), fixtures.Stuck()} { // only the first has a running opensm
			d := newDebian(h, ofedBundle)
			fail(d)
			packages, before := d.list(), h.Configuration()
			o := steptest.On(t, h).Run("packages", "ofed="+ofedBundle).Says("apt-get remove", "packages failed")
			o.Want(slices.Equal(d.list(), packages), "%v installed, not %v", packages, d.list())
			steptest.SameConfiguration(t, before, h)
			steptest.On(t, h).Run("packages").Exits(0).ChangesNothing().NeverSays("MLNX_OFED")
		}
	})
}

func TestWhatCouldNotBeFetchedIsPutBackByTheNextRun(t *testing.T) {
	d := newDebian(fixtures.Healthy(), ofedBundle)
	d.install, d.offline = failedModules, true
	packages, before := d.list(), d.Configuration()
	steptest.On(t, d.Host).Run("packages", "ofed="+ofedBundle).Says("could not be fetched", "The next run tries again")
	d.offline = false
	o := steptest.On(t, d.Host).Run("packages").Exits(0)
	o.Want(slices.Equal(d.list(), packages), "%v installed, not %v", packages, d.list())
	steptest.SameConfiguration(t, before, d.Host)
}
