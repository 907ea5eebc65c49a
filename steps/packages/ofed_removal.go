package packages

import (
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/packages"
)

var (
	removedPackage = regexp.MustCompile(`(?m)^Remv (\S+)|is needed by \(installed\) (\S+)`)
	hypervisor     = regexp.MustCompile(`^(qemu|pve-|proxmox-|libvirt|xen-)`)
	ownLibraries   = regexp.MustCompile(`^(lib)?(ib|rdma|mlx|osm|opensm|infiniband|perftest|qperf|mstflint|srptools|python3-pyverbs)`)
)

// planRemoval shows what has to make way, and refuses to take anything else along.
func planRemoval(host *probe.Host) (exec.Plan, error) {
	manager, _ := packages.ManagerOf(host)
	if manager.WouldRemove == nil || host.OFED().Installed {
		return nil, nil
	}
	var removed []string
	for _, root := range []string{"libibverbs1", "libibverbs", "libibumad3", "libibumad", "rdma-core", "mstflint"} {
		for _, match := range removedPackage.FindAllStringSubmatch(host.Query(exec.Run(append(slices.Clone(manager.WouldRemove), root)...)).Text, -1) {
			removed = append(removed, match[1]+match[2])
		}
	}
	removed = slices.Compact(slices.Sorted(slices.Values(removed)))
	if doomed := steps.Where(removed, hypervisor.MatchString); len(doomed) > 0 {
		return nil, steps.Refuse("ofed-removes-hypervisor", "MLNX_OFED would remove the hypervisor (%s), which depends on the system's RDMA libraries; "+
			"keep the kernel's own driver here", strings.Join(doomed, " "))
	}
	if others := steps.Where(removed, func(name string) bool { return !ownLibraries.MatchString(name) }); len(others) > 0 {
		return nil, steps.Refuse("ofed-removes-packages", "MLNX_OFED would also remove %s; remove those yourself first, if you can do without them",
			strings.Join(others, " "))
	}
	if len(removed) == 0 || manager.Remove == nil {
		return nil, nil
	}
	listed := strings.Join(removed, " ")
	return exec.Plan{{
		Title: text.T("remove the system's RDMA packages"), Note: text.F("These are removed: %s.", listed), Stays: staysRemoved.With(listed),
		Op: exec.Command{Argv: slices.Concat(manager.Remove, removed), Env: manager.Env, Timeout: buildLimit, Steady: true},
	}}, nil
}
