package packages_test

import (
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestOnlyTheSystemsOwnManagerInstalls(t *testing.T) {
	type system struct{ id, like, database, install string }
	steptest.Each(t, map[string]system{
		"Fedora":            {"fedora", "", "", "dnf install"},
		"Rocky":             {"rocky", "rhel centos fedora", "", "dnf install"},
		"Tumbleweed":        {"opensuse-tumbleweed", "opensuse suse", "", "zypper --non-interactive install"},
		"Manjaro":           {"manjaro", "arch", "", "pacman -S"},
		"Mint":              {"linuxmint", "ubuntu", "", "apt-get install"},
		"unnamed with rpm":  {"openEuler", "", "/var/lib/rpm/Packages.db", "dnf install"},
		"unnamed with dpkg": {"deepin", "", "/var/lib/dpkg/status", "apt-get install"},
		"unnamed with none": {"gentoo", "", "", "none of them manages this host"},
	}, func(t *testing.T, s system) {
		h := steptest.Runs(steptest.Bare(), s.id, s.like, "1", "apt-get")
		h.Provide("dnf", "zypper", "pacman")
		h.Write("/var/lib/dpkg/status", "") // as a dpkg leaves it that has installed nothing
		if s.database != "" {
			h.Write(s.database, "Package: bash\nStatus: install ok installed\n")
		}
		steptest.On(t, h).Run("packages", "dry-run").Says(s.install)
	})
}

func TestAptLetsNeedrestartRestartNothing(t *testing.T) {
	o := steptest.On(t, steptest.Bare()).Run("packages").Exits(0)
	suspended := func(line string) bool {
		return strings.Contains(line, "apt-get install") && strings.Contains(line, "NEEDRESTART_SUSPEND=1")
	}
	o.Want(slices.ContainsFunc(o.Ran, suspended), "needrestart suspended in %q", o.Ran)
}

// installing makes a manager bring the RDMA packages, and then exit with a code.
func installing(h *fixtures.Host, manager string, exit int) *fixtures.Host {
	h.Commands[manager] = func([]string) exec.Output {
		h.Install("rdma-core", "pciutils", "ibverbs-utils", "rdmacm-utils", "infiniband-diags", "perftest", "ibverbs-providers")
		return exec.Output{Exit: exit}
	}
	return h
}

func leap() *fixtures.Host {
	return steptest.Runs(steptest.Bare(), "opensuse-leap", "suse opensuse", "15.6", "zypper")
}

func TestZyppersNoticesAreNoFailures(t *testing.T) {
	for _, exit := range []int{102, 103, 106} {
		steptest.On(t, installing(leap(), "zypper", exit)).Run("packages").Exits(0)
	}
	steptest.On(t, installing(leap(), "zypper", 8)).Run("packages").Says("packages failed")

	h := leap()
	h.Reply("^zypper", 106, "")
	steptest.On(t, h).Run("packages").Says("packages failed") // it installed nothing
}

func TestDnf5IsNotLeftWaitingForItsLock(t *testing.T) {
	const waiting = "Waiting for a lock on the system repository. The following processes are currently accessing it:\n"
	h := installing(steptest.Runs(steptest.Bare(), "fedora", "", "44", "dnf"), "dnf", 0)
	query := exec.Output{Text: waiting, TimedOut: true}
	h.Commands["dnf5"] = func([]string) exec.Output { return query }
	steptest.On(t, h).Run("packages").Says("another program holds dnf's lock").
		Want(len(steptest.Started(h, "dnf install")) == 0, "no installation begun")

	query.TimedOut = false // the other program has ended in time
	steptest.On(t, h).Run("packages").Exits(0)
}

func TestMissingPackageIsToldFromAMissingNetwork(t *testing.T) {
	type failure struct{ id, manager, printed, cause string }
	steptest.Each(t, map[string]failure{
		"dnf":    {"rhel", "dnf", "No match for argument: perftest\nError: Unable to find a match: perftest", "no enabled repository has perftest;"},
		"yum":    {"centos", "yum", "No package perftest available.\nError: Nothing to do", "no enabled repository has perftest;"},
		"zypper": {"sles", "zypper", "No provider of 'perftest' found.", "no enabled repository has perftest;"},
		"pacman": {"arch", "pacman", "error: target not found: pciutils", "no enabled repository has pciutils;"},
		"a repository is out of reach": {
			"sles", "zypper", "Warning: Skipping repository 'Main' because of the above error.\nNo provider of 'perftest' found.", "could not be fetched",
		},
	}, func(t *testing.T, f failure) {
		h := steptest.Runs(steptest.Bare(), f.id, "", "9", f.manager)
		h.Reply("^"+f.manager, 1, f.printed+"\n")
		steptest.On(t, h).Run("packages").Says("packages failed", f.cause)
	})
}

func TestRHELWithoutQperfIsToldOfOtherTests(t *testing.T) {
	h := steptest.Runs(fixtures.Healthy(), "rhel", "fedora", "9.4", "dnf")
	h.Purge("qperf")
	h.Reply("^dnf install .* qperf$", 1, "No match for argument: qperf\nError: Unable to find a match: qperf\n")
	steptest.On(t, h).Run("bandwidth", "test=qperf").Says("no enabled repository has qperf", "--test write_bw").NeverSays("no network")
	steptest.On(t, h).Run("bandwidth", "test=write_bw").Exits(0)
}
