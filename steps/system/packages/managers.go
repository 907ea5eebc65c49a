// Package packages installs through the host's own package manager, and loads kernel modules.
// A step names what it needs, and this package knows what each system calls it.
package packages

import (
	"slices"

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
	// Refresh updates the lists, where Install does not. Install is followed by names, and Offline by files.
	Refresh, Install, Offline []string
	// OfflineSource, where set, offers each file as a source, so that only what is needed gets installed.
	OfflineSource string
	Env           []string
	// Files matches its packages in a folder.
	Files string
	// Names has the packages that Debian names otherwise. An empty name means that the family has none.
	Names map[Need]string
	// Locked is what it says when another program holds its database.
	Locked []string
	// WouldRemove is followed by names, and changes nothing. Remove does.
	WouldRemove, Remove []string
	// Configure goes on with an installation that was cut off. Repair holds the flags with which Install completes it.
	Configure, Repair []string
}

var (
	aptOptions = []string{"-y", "-o", "DPkg::Lock::Timeout=20"}
	aptInstall = slices.Concat([]string{"apt-get", "install"}, aptOptions,
		[]string{"--no-install-recommends", "--no-remove", "-o", "Dpkg::Options::=--force-confold"})
	rpmNames = map[Need]string{Providers: "libibverbs", VerbsUtils: "libibverbs-utils", RDMACMUtils: "librdmacm-utils", Ping: "iputils"}
)

var managers = []Manager{
	{
		Program: "apt-get", Refresh: []string{"apt-get", "update"}, Install: aptInstall, Env: []string{"DEBIAN_FRONTEND=noninteractive"},
		Offline:       slices.Concat(aptInstall, []string{"-o", "Dir::Etc::SourceList=/dev/null", "-o", "Dir::Etc::SourceParts=/dev/null"}),
		OfflineSource: "--with-source=", Files: "*.deb",
		Locked:    []string{"Could not get lock", "Unable to acquire the dpkg", "locked by another process"},
		Configure: []string{"dpkg", "--force-confold", "--configure", "-a"}, Repair: []string{"--fix-broken", "--reinstall"},
		WouldRemove: []string{"apt-get", "remove", "--simulate"}, Remove: slices.Concat([]string{"apt-get", "remove"}, aptOptions),
	},
	{
		Program: "dnf", Install: []string{"dnf", "install", "-y", "--setopt=exit_on_lock=True"},
		Offline: []string{"dnf", "install", "-y", "--setopt=exit_on_lock=True", "--disablerepo=*"},
		Files:   "*.rpm", Names: rpmNames, Locked: []string{"already locked by"}, WouldRemove: []string{"rpm", "-e", "--test"},
	},
	{
		Program: "yum", Install: []string{"yum", "install", "-y", "--setopt=exit_on_lock=1"},
		Offline: []string{"yum", "install", "-y", "--setopt=exit_on_lock=1", "--disablerepo=*"},
		Files:   "*.rpm", Names: rpmNames, Locked: []string{"holding the yum lock"}, WouldRemove: []string{"rpm", "-e", "--test"},
	},
	{
		Program: "zypper", Install: []string{"zypper", "--non-interactive", "install", "--no-recommends"},
		Offline: []string{"zypper", "--non-interactive", "--no-refresh", "install", "--no-recommends"},
		Files:   "*.rpm", Locked: []string{"System management is locked"}, WouldRemove: []string{"rpm", "-e", "--test"},
		Names: map[Need]string{Providers: "libibverbs", VerbsUtils: "libibverbs-utils", RDMACMUtils: "librdmacm-utils", Iperf3: "iperf", Ping: "iputils"},
	},
	{
		// No refresh: on Arch, that without a full upgrade breaks the system.
		Program: "pacman", Install: []string{"pacman", "-S", "--needed", "--noconfirm"}, Offline: []string{"pacman", "-U", "--needed", "--noconfirm"},
		Files: "*.pkg.tar.zst", Locked: []string{"unable to lock database"},
		Names: map[Need]string{
			Providers: "rdma-core", VerbsUtils: "rdma-core", RDMACMUtils: "rdma-core", Diagnostics: "rdma-core", Ping: "iputils",
			OpenSM: "", Perftest: "", Mstflint: "", Qperf: "",
		},
	},
}

// ManagerOf finds the host's package manager.
func ManagerOf(host *probe.Host) (Manager, bool) {
	i := slices.IndexFunc(managers, func(m Manager) bool { return host.Has(m.Program) })
	return managers[max(i, 0)], i >= 0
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
		return "Install it by hand: ibwizard knows apt, dnf, yum, zypper and pacman, and this host has none of them."
	}
	return text.F("Install it by hand: %s's own repositories lack it (on Arch it is in the AUR).", manager.Program)
}
