package packages

import (
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

// Unfinished reports that the package for a need is on the disk, in part or whole, and not installed.
func Unfinished(host *probe.Host, need Need) bool {
	return slices.ContainsFunc(host.UnfinishedPackages(), func(p probe.UnfinishedPackage) bool { return p.Name == string(need) })
}

// Mend plans the end of an installation that was cut off. It is empty where there is none.
func Mend(env steps.Env, host *probe.Host) (exec.Plan, error) { return mend(env, host, false) }

// mend keeps opensm from starting, unless the caller has seen to its ports.
func mend(env steps.Env, host *probe.Host, portsNamed bool) (plan exec.Plan, err error) {
	unfinished := host.UnfinishedPackages()
	manager, _ := ManagerOf(host)
	if manager.Configure == nil || (len(unfinished) == 0 && !host.DpkgInterrupted()) {
		return nil, nil
	}
	if !portsNamed {
		if plan, err = holdOpenSM(host); err != nil {
			return nil, err
		}
	}
	// dpkg fails over any package that it cannot configure. That may be somebody else's, or one that apt mends next.
	configure := manager.change(text.T("configure the packages that dpkg left unfinished"), manager.Configure, text.T("the unfinished packages"),
		func() bool { return !host.Again().DpkgInterrupted() })
	configure.Stays = staysConfigured.With()
	if plan = append(plan, configure); len(unfinished) == 0 {
		return plan.On(host.Name()), nil
	}
	var names, again []string
	for _, each := range unfinished {
		if names = append(names, each.Name); each.Reinstall {
			again = append(again, each.Name)
		}
	}
	argv := manager.Install
	if dir := steps.PackageDir.Get(env); dir != "" || len(again) > 0 {
		var refresh exec.Plan
		if refresh, argv, err = manager.installCommand(env, host, again); err != nil {
			return nil, err
		}
		plan = append(plan, refresh...)
	}
	listed := strings.Join(names, " ")
	// Once packages are named, apt no longer fetches what the other unfinished ones depend on.
	if len(again) > 0 && len(again) < len(names) {
		unnamed := argv[:len(argv)-len(again)]
		plan = append(plan, manager.change(text.F("install the dependencies of %s", listed), slices.Concat(unnamed, manager.Repair), listed,
			func() bool { return true }))
	}
	complete := manager.change(text.F("complete %s", listed), slices.Concat(argv, manager.Repair), listed,
		func() bool { return len(host.Again().UnfinishedPackages()) == 0 })
	complete.Stays = staysInstalled.With(listed)
	return append(plan, complete).On(host.Name()), nil
}

// holdOpenSM takes every port from an opensm that is about to be configured: Debian's then starts, by default on all of them.
func holdOpenSM(host *probe.Host) (exec.Plan, error) {
	service := services.SubnetManager(host)
	if !Unfinished(host, OpenSM) || host.OFED().Installed {
		return nil, nil
	}
	ports := service.Ports()
	if running, _ := host.OpenSMs(); len(running) > 0 || (ports.Line.Text != "" && !ports.Any) {
		return nil, nil
	}
	plan, err := service.PlanPorts(nil)
	for i := range plan {
		plan[i].Note = text.T("Configuring opensm starts it, so it gets no port for now; `ibwizard run opensm` checks the fabric and names them.")
	}
	return plan, err
}
