package packages

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/packages"
	"ibwizard/steps/system/services"
)

// The journal's value for the system's packages that made way, with spaces between them.
const (
	subjectOFED  = "ofed"
	keyDisplaced = "displaced"
)

const uninstaller = "ofed_uninstall.sh"

var (
	hypervisor   = regexp.MustCompile(`^(qemu|pve-|proxmox-|libvirt|xen-)`)
	ownLibraries = regexp.MustCompile(
		`^(lib)?(ib|rdma|mlx|osm|opensm|infiniband|perftest|qperf|mstflint|srptools|srp_daemon|iwpmd|python3-pyverbs)`)
	// rdmaRPMs has the names of the RHEL family, and then SUSE's.
	rdmaRPMs = []string{
		"rdma-core", "libibverbs", "libibverbs-utils", "librdmacm", "librdmacm-utils", "libibumad", "infiniband-diags", "ibacm",
		"perftest", "qperf", "opensm", "opensm-libs", "mstflint", "libibverbs1", "librdmacm1", "libibumad3",
	}
)

// rdmaDebs matches what has to go before NVIDIA's installer runs. That marks every name that holds one of its own,
// such as libopensm9, and then stops with exit 174 because the package is not its own.
func rdmaDebs(os probe.OS) string {
	libraries := "ibumad|rdmacm|opensm|osmcomp|osmvendor"
	// There libpcap needs libibverbs, so the installer upgrades that in place.
	keepsVerbs := (os.ID == "ubuntu" && os.Version.Major() >= 24) || (os.ID == "debian" && os.Version.Major() >= 13)
	if !keepsVerbs {
		libraries += "|ibverbs"
	}
	return "^(rdma-core|mstflint|opensm-doc|ibverbs-utils|python3-pyverbs|lib(" + libraries + ")([0-9-].*)?)$"
}

// displaced lists the packages that go when NVIDIA's come, and refuses to take anything else along.
func displaced(host *probe.Host) ([]string, error) {
	if host.OFED().Installed {
		return nil, nil
	}
	manager, _ := packages.ManagerOf(host)
	names := manager.RemovedWith(host, rdmaDebs(host.OS()))
	if manager.WhatRequires != nil {
		// The installer swaps RPMs with --nodeps, so one that only links a library, as libpcap does, stays.
		names = manager.InstalledOf(host, rdmaRPMs...)
		names = slices.Compact(slices.Sorted(slices.Values(append(manager.Requiring(host, names...), names...))))
	}
	if doomed := steps.Where(names, hypervisor.MatchString); len(doomed) > 0 {
		return nil, steps.Refuse("ofed-removes-hypervisor", "MLNX_OFED would remove the hypervisor (%s), which depends on the system's RDMA libraries; "+
			"keep the kernel's own driver here", strings.Join(doomed, " "))
	}
	if others := steps.Where(names, func(name string) bool { return !ownLibraries.MatchString(name) }); len(others) > 0 {
		return nil, steps.Refuse("ofed-removes-packages", "MLNX_OFED would also remove %s; remove those yourself first, if you can do without them",
			strings.Join(others, " "))
	}
	return names, nil
}

// planReplacement has the system's packages make way for the installer, and journals what Finish would have to put back.
func planReplacement(host *probe.Host, names []string, install exec.Change) exec.Plan {
	plan := exec.Plan{install}
	if host.OFED().Installed {
		return plan
	}
	listed := strings.Join(names, " ")
	if manager, _ := packages.ManagerOf(host); manager.Remove != nil && len(names) > 0 {
		plan = slices.Insert(plan, 0, exec.Change{
			Title: text.T("remove the system's RDMA packages"), Stays: staysRemoved.With(listed),
			Op: exec.Command{Argv: slices.Concat(manager.Remove, names), Env: manager.Env, Timeout: buildLimit, Steady: true},
		})
	}
	first := &plan[0]
	unit := services.SubnetManager(host).Unit
	masked := strconv.FormatBool(services.UnitMasked(host, unit))
	first.Saves = []exec.Value{
		{Subject: subjectOFED, Key: keyDisplaced, New: listed}, {Subject: unit, Key: services.KeyMasked, Old: masked, New: masked},
	}
	if len(names) > 0 {
		first.Note = text.F("These are removed: %s. If the installer fails, they are fetched and installed again.", listed)
	}
	managers, _ := host.OpenSMs()
	for _, process := range managers {
		if process.Unit != "" {
			first.Stops = true
			first.Saves = append(first.Saves, exec.Value{Subject: process.Unit, Key: services.KeyActive, Old: "true", New: "false"})
		}
	}
	return plan
}

// Finish implements steps.Finisher. It gives a host on which NVIDIA's installer failed its own stack again.
func (Step) Finish(_ context.Context, env steps.Env, host *probe.Host, entry exec.Entry) (exec.Plan, error) {
	saved, replacing := entry.Value(subjectOFED, keyDisplaced)
	if !replacing || ofedIsUsable(host) {
		return nil, nil
	}
	manager, _ := packages.ManagerOf(host)
	names := strings.Fields(saved.New)
	var plan exec.Plan
	switch {
	case !host.OFED().Installed:
		present := manager.InstalledOf(host, names...)
		names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(present, name) })
	case !host.Has(uninstaller):
		return nil, text.Errorf("a part of MLNX_OFED is installed, and its %s is not; remove that part, then install %s", uninstaller, saved.New)
	default:
		plan = exec.Plan{{
			Title: text.T("remove the part of MLNX_OFED that was installed"),
			Op:    exec.Command{Argv: []string{uninstaller}, Env: manager.Env, Stdin: exec.Blob("y\n"), Timeout: buildLimit, Steady: true},
		}}
	}
	install, err := putBack(env, host, entry, names)
	return slices.Concat(plan, install, services.SystemsSubnetManager(host).RestartStopped(entry)), err
}

// ofedIsUsable reports that the installer got through the modules and the tools, which come before all that is optional.
func ofedIsUsable(host *probe.Host) bool {
	if !host.OFED().Installed {
		return false
	}
	theirs, known := modulesAreNVIDIAs(host)
	return (theirs || !known) && host.Has("ibstat")
}

// putBack keeps Debian's opensm from starting as it is installed: only one that ran before may run again.
func putBack(env steps.Env, host *probe.Host, entry exec.Entry, names []string) (plan exec.Plan, err error) {
	if len(names) > 0 {
		if plan, err = packages.InstallNamed(env, host, names); err != nil {
			return nil, err
		}
	}
	unit := services.SystemsSubnetManager(host).Unit
	switch saved, _ := entry.Value(unit, services.KeyMasked); {
	case saved.Old == "true":
		return plan, nil
	case slices.Contains(names, string(packages.OpenSM)):
		return slices.Concat(services.Systemctl("mask", unit), plan, services.Systemctl("unmask", unit)), nil
	case services.UnitMasked(host, unit): // an earlier try was cut off
		return append(plan, services.Systemctl("unmask", unit)...), nil
	}
	return plan, nil
}
