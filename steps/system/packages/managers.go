// Package packages installs through the host's own package manager, and loads kernel modules.
// A step names what it needs, and this package knows what each system calls it.
package packages

import (
	"regexp"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// Need is something that a package provides. Its value is the package's name on Debian.
type Need string

// The needs.
const (
	PCIUtils    Need = "pciutils"
	RDMACore    Need = "rdma-core"
	Providers   Need = "ibverbs-providers"
	VerbsUtils  Need = "ibverbs-utils"
	RDMACMUtils Need = "rdmacm-utils"
	Diagnostics Need = "infiniband-diags"
	Perftest    Need = "perftest"
	OpenSM      Need = "opensm"
	Mstflint    Need = "mstflint"
	Iperf3      Need = "iperf3"
	Qperf       Need = "qperf"
	Ethtool     Need = "ethtool"
	Ping        Need = "iputils-ping"
)

// replacedByOFED are the needs that NVIDIA's stack brings its own builds of. The two must never be mixed.
var replacedByOFED = []Need{RDMACore, Providers, VerbsUtils, RDMACMUtils, Diagnostics, Perftest, OpenSM, Mstflint, Qperf}

// Manager is one family's way to install. A new one is one more entry in managers.
type Manager struct {
	Program string
	// Systems are the ids in os-release whose own manager it is. Databases are its records, for a system of another name.
	Systems, Databases []string
	// Refresh updates the lists, where Install does not. Install is followed by names, and Offline by files.
	Refresh, Install, Offline []string
	// OfflineSource, where set, offers each file as a source, so that only what is needed gets installed.
	OfflineSource string
	Env           []string
	// Files matches its packages in a folder.
	Files string
	// Names has the packages that Debian names otherwise. An empty name means that the family has none.
	Names map[Need]string
	// Locked is what it says when another program holds its database, and Waits what it says if it then waits without end.
	Locked, Waits []string
	// Await, where that program is installed, only reads, and ends once nobody is changing the packages.
	Await []string
	// Unknown finds the names that no repository has, where the manager tells that from lists that it could not fetch.
	Unknown *regexp.Regexp
	// Notices are the exit codes with which it has still done its work.
	Notices []int
	// Installed is followed by names, and prints "installed NAME" for each that is.
	Installed []string
	// WouldRemove is followed by names, and changes nothing. Remove does.
	WouldRemove, Remove []string
	// WhatRequires is followed by names, and prints "required by NAME" for each package that asks for one of them by name.
	WhatRequires []string
	// Configure goes on with an installation that was cut off. Repair holds the flags with which Install completes it.
	Configure, Repair []string
}

var (
	aptOptions = []string{"-y", "-o", "DPkg::Lock::Timeout=20"}
	aptInstall = slices.Concat([]string{"apt-get", "install"}, aptOptions,
		[]string{"--no-install-recommends", "--no-remove", "-o", "Dpkg::Options::=--force-confold"})
	// needrestart would restart every service that has an outdated library, whoever updated it.
	aptEnv = []string{"DEBIAN_FRONTEND=noninteractive", "NEEDRESTART_SUSPEND=1"}

	rpmNames     = map[Need]string{Providers: "libibverbs", VerbsUtils: "libibverbs-utils", RDMACMUtils: "librdmacm-utils", Ping: "iputils"}
	rpmDatabases = []string{
		"/var/lib/rpm/rpmdb.sqlite", "/var/lib/rpm/Packages", "/var/lib/rpm/Packages.db",
		"/usr/lib/sysimage/rpm/rpmdb.sqlite", "/usr/lib/sysimage/rpm/Packages.db",
	}
	rpmInstalled    = []string{"rpm", "--query", `--queryformat=installed %{NAME}\n`}
	rpmWhatRequires = []string{"rpm", "--query", `--queryformat=required by %{NAME}\n`, "--whatrequires"}
	redHats         = []string{"rhel", "fedora", "centos"}
)

// These exit codes of zypper only inform.
const (
	zypperWantsReboot       = 102
	zypperUpdatedItself     = 103
	zypperSkippedRepository = 106
)

var managers = []Manager{
	{
		Program: "apt-get", Systems: []string{"debian", "ubuntu"}, Databases: []string{"/var/lib/dpkg/status"},
		Refresh: []string{"apt-get", "update"}, Install: aptInstall, Env: aptEnv,
		Offline:       slices.Concat(aptInstall, []string{"-o", "Dir::Etc::SourceList=/dev/null", "-o", "Dir::Etc::SourceParts=/dev/null"}),
		OfflineSource: "--with-source=", Files: "*.deb",
		Locked:    []string{"Could not get lock", "Unable to acquire the dpkg", "locked by another process"},
		Configure: []string{"dpkg", "--force-confold", "--configure", "-a"}, Repair: []string{"--fix-broken", "--reinstall"},
		Installed:   []string{"dpkg-query", "--show", `--showformat=${db:Status-Status} ${Package}\n`},
		WouldRemove: []string{"apt-get", "remove", "--simulate"}, Remove: slices.Concat([]string{"apt-get", "remove"}, aptOptions),
	},
	{
		// dnf5 goes by this name too. It accepts exit_on_lock, and waits all the same.
		Program: "dnf", Systems: redHats, Databases: rpmDatabases,
		Install: []string{"dnf", "install", "-y", "--setopt=exit_on_lock=True"},
		Offline: []string{"dnf", "install", "-y", "--setopt=exit_on_lock=True", "--disablerepo=*"},
		Files:   "*.rpm", Names: rpmNames, Installed: rpmInstalled, WhatRequires: rpmWhatRequires,
		Locked:  []string{"already locked by", "Failed to obtain rpm transaction lock"},
		Waits:   []string{"Waiting for a lock on the system repository"},
		Await:   []string{"dnf5", "repoquery", "--installed", "dnf5"},
		Unknown: regexp.MustCompile(`No match for argument: (\S+)`),
	},
	{
		Program: "yum", Systems: redHats, Databases: rpmDatabases,
		Install: []string{"yum", "install", "-y", "--setopt=exit_on_lock=1"},
		Offline: []string{"yum", "install", "-y", "--setopt=exit_on_lock=1", "--disablerepo=*"},
		Files:   "*.rpm", Names: rpmNames, Installed: rpmInstalled, WhatRequires: rpmWhatRequires,
		Locked: []string{"holding the yum lock"}, Unknown: regexp.MustCompile(`No package (\S+) available`),
	},
	{
		Program: "zypper", Systems: []string{"suse", "opensuse", "sles"}, Databases: rpmDatabases,
		Install: []string{"zypper", "--non-interactive", "install", "--no-recommends"},
		Offline: []string{"zypper", "--non-interactive", "--no-refresh", "install", "--no-recommends"},
		Files:   "*.rpm", Installed: rpmInstalled, WhatRequires: rpmWhatRequires,
		Names:   map[Need]string{Providers: "libibverbs", VerbsUtils: "libibverbs-utils", RDMACMUtils: "librdmacm-utils", Iperf3: "iperf", Ping: "iputils"},
		Locked:  []string{"System management is locked"},
		Unknown: regexp.MustCompile(`No provider of '(\S+)' found`),
		Notices: []int{zypperWantsReboot, zypperUpdatedItself, zypperSkippedRepository},
	},
	{
		// No refresh: on Arch, that without a full upgrade breaks the system.
		Program: "pacman", Systems: []string{"arch"}, Databases: []string{"/var/lib/pacman/local/ALPM_DB_VERSION"},
		Install: []string{"pacman", "-S", "--needed", "--noconfirm"}, Offline: []string{"pacman", "-U", "--needed", "--noconfirm"},
		Files: "*.pkg.tar.zst", Locked: []string{"unable to lock database"}, Unknown: regexp.MustCompile(`target not found: (\S+)`),
		Names: map[Need]string{
			Providers: "rdma-core", VerbsUtils: "rdma-core", RDMACMUtils: "rdma-core", Diagnostics: "rdma-core", Ping: "iputils",
			OpenSM: "", Perftest: "", Mstflint: "", Qperf: "",
		},
	},
}

// ManagerOf finds the manager that the system was installed with. Others can be there too, such as apt-get on Fedora.
func ManagerOf(host *probe.Host) (Manager, bool) {
	os := host.OS()
	named := slices.ContainsFunc(managers, func(m Manager) bool { return os.Is(m.Systems...) })
	for _, m := range managers {
		if own := os.Is(m.Systems...) || (!named && m.mayKeepRecords(host)); own && host.Has(m.Program) {
			return m, true
		}
	}
	return Manager{}, false
}

// mayKeepRecords is false where the database is absent or empty. One that cannot be read counts.
func (m Manager) mayKeepRecords(host *probe.Host) bool {
	return slices.ContainsFunc(m.Databases, func(file string) bool {
		info, err := host.Info(file)
		return info.Size > 0 || (err != nil && !exec.Missing(err))
	})
}

// For names the package to install; it is empty where the host cannot get one.
func For(host *probe.Host, need Need) string {
	manager, found := ManagerOf(host)
	if !found || (host.OFED().Installed && slices.Contains(replacedByOFED, need)) {
		return ""
	}
	if name, differs := manager.Names[need]; differs {
		return name
	}
	return string(need)
}

// WhyNone says what to do where PackageFor is empty.
func WhyNone(host *probe.Host) string {
	manager, found := ManagerOf(host)
	switch {
	case host.OFED().Installed:
		return text.F("Install it from %s; the system's packages must not be mixed into that stack.", host.OFED().String())
	case !found:
		return text.T("Install it by hand: ibwizard knows apt, dnf, yum, zypper and pacman, and none of them manages this host.")
	}
	return text.F("Install it by hand: %s's own repositories lack it (on Arch it is in the AUR).", manager.Program)
}
