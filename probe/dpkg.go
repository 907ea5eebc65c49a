package probe

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

const (
	dpkgStatus = "/var/lib/dpkg/status"
	// dpkgUpdates hold what dpkg has done since it last wrote its status file, oldest first.
	dpkgUpdates = "/var/lib/dpkg/updates/[0-9]*"
)

// UnfinishedPackage is one that dpkg began to install, and did not finish.
type UnfinishedPackage struct {
	Name, State string
	// Reinstall is true where configuring it is not enough.
	Reinstall bool
}

var (
	unfinishedStatus = regexp.MustCompile(`^Status: (install|hold) (ok|reinstreq) (half-installed|unpacked|half-configured)$`)
	packageOrStatus  = regexp.MustCompile(`^(Package|Status): `)
	// Only these names are read from the status file, so that a bundle does not list all that is installed.
	rdmaPackage = regexp.MustCompile(`^Package: (pciutils|rdma-core|ibverbs-\w+|rdmacm-utils|infiniband-diags|perftest|opensm|mstflint|` +
		`iperf3|qperf|ethtool|iputils-ping|linux-modules-extra-\S+|` +
		`lib(ibverbs|ibumad|ibmad|ibnetdisc|rdmacm|opensm|osm[a-z]+|iperf|pci)\d+\w*)$`)
)

// DpkgInterrupted reports the state in which apt refuses all work until dpkg has run again.
func (h *Host) DpkgInterrupted() bool { return len(h.Glob(dpkgUpdates)) > 0 }

// UnfinishedPackages lists those of the RDMA stack and its tools. It is empty where that cannot be read, and without dpkg.
func (h *Host) UnfinishedPackages() []UnfinishedPackage {
	return Fact(h, "unfinished packages", func() []UnfinishedPackage {
		statuses := h.unfinishedStatuses()
		var named string
		for _, line := range h.Grep(packageOrStatus, dpkgUpdates) {
			if strings.HasPrefix(line.Text, "Package: ") {
				named = line.Text
			} else {
				statuses[named] = line.Text
			}
		}
		var packages []UnfinishedPackage
		for _, line := range slices.Sorted(maps.Keys(statuses)) {
			name, status := rdmaPackage.FindStringSubmatch(line), unfinishedStatus.FindStringSubmatch(statuses[line])
			if name != nil && status != nil {
				reinstall := status[2] == "reinstreq" || status[3] == "half-installed"
				packages = append(packages, UnfinishedPackage{name[1], status[3], reinstall})
			}
		}
		return packages
	})
}

// unfinishedStatuses maps Package lines of the status file to their Status lines.
// For these packages, dpkg writes the Status line right after the Package line.
func (h *Host) unfinishedStatuses() map[string]string {
	statuses := map[string]string{}
	for _, status := range h.Grep(unfinishedStatus, dpkgStatus) {
		for _, name := range h.Grep(rdmaPackage, dpkgStatus) {
			if name.Number+1 == status.Number {
				statuses[name.Text] = status.Text
			}
		}
	}
	return statuses
}
