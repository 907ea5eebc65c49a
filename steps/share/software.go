package share

import (
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/packages"
	"ibwizard/steps/system/services"
)

const module = "rpcrdma"

// role is what a host needs to serve or to mount. Systems that are not listed have both in nfs-utils.
type role struct {
	program   string
	byManager map[string]system.Need
}

var (
	serving  = role{"exportfs", map[string]system.Need{"apt-get": "nfs-kernel-server", "zypper": "nfs-kernel-server"}}
	mounting = role{"mount.nfs", map[string]system.Need{"apt-get": "nfs-common", "zypper": "nfs-client"}}
)

func (s share) planSoftware(env steps.Env) (exec.Plan, error) {
	forServer, err := serving.plan(env, s.server)
	if err != nil {
		return nil, err
	}
	forClient, err := mounting.plan(env, s.client)
	return append(forServer, forClient...), err
}

func (r role) plan(env steps.Env, host *probe.Host) (plan exec.Plan, err error) {
	if host == nil {
		return nil, nil
	}
	if lacksModule(host) {
		return nil, steps.Refuse("no-package", "the kernel of %s has no %s module; it is in linux-modules-extra on Ubuntu, and in mlnx-nfsrdma with NVIDIA's drivers",
			host.Label(), module)
	}
	manager, _ := packages.ManagerOf(host)
	need, listed := r.byManager[manager.Program]
	if !listed {
		need = "nfs-utils"
	}
	if !host.Has(r.program) || packages.Unfinished(host, need) {
		if plan, err = system.Install(env, host, need); err != nil {
			return nil, err
		}
	}
	if !host.ModuleMissing(module) {
		return plan, nil
	}
	// From the next boot on, the kernel asks for it by itself.
	loading, err := packages.LoadModules(host, module)
	return append(plan, loading...), err
}

func lacksModule(host *probe.Host) bool {
	if !host.ModuleMissing(module) {
		return false
	}
	file, known := host.ModuleFile(module)
	return known && file == ""
}

// withWakingNotes tells of Debian's opensm. It is enabled, and sleeps only until something asks for the network, as NFS does.
func withWakingNotes(env steps.Env, plan exec.Plan) exec.Plan {
	for _, host := range env.Hosts {
		first := slices.IndexFunc(plan, func(c exec.Change) bool { return c.Host == host.Name() && !c.Passive })
		unit := services.SubnetManager(host).Unit
		if first < 0 || !host.Has("opensm") || services.UnitActive(host, unit) {
			continue
		}
		if wantedBy, _ := services.UnitProperty(host, unit, "WantedBy"); strings.Contains(wantedBy, "network-online.target") {
			plan[first].Note = text.Paragraph(plan[first].Note, text.F(
				"NFS also makes systemd start %s on %s, which is enabled there. If the link has its subnet manager, `systemctl disable %[1]s` first keeps a second away.",
				unit, host.Label()))
		}
	}
	return plan
}
