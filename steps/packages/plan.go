package packages

import (
	"context"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/packages"
	"ibwizard/steps/system/services"
)

// Plan implements steps.Step.
func (Step) Plan(_ context.Context, env steps.Env, result steps.Result) (exec.Plan, error) {
	if wantsOFED(env) {
		return planOFED(env)
	}
	var plan exec.Plan
	for _, host := range env.Hosts {
		if len(env.CardsOn(host)) == 0 {
			continue
		}
		own, err := planHost(env, host, steps.Where(result.Findings, func(f steps.Finding) bool { return f.Host == host.Name() }))
		if err != nil {
			return nil, err
		}
		plan = append(plan, own.On(host.Name())...)
	}
	return plan, nil
}

func planHost(env steps.Env, host *probe.Host, findings []steps.Finding) (exec.Plan, error) {
	found := steps.Result{Findings: findings}
	if found.Has(packageUnfinished) {
		return packages.Mend(env, host) // what is still missing shows after that
	}
	if found.Has(ofedModulesMissing) || found.Has(ofedDropsCard) || found.Has(ofedPending) {
		return planOpenibd(env, host, found), nil
	}
	needs := missingTools(host)
	if found.Has(providerMissing) {
		needs = append(needs, packages.Providers)
	}
	absent := found.Has(kernelModulesMissing)
	if absent && host.OS().Is("ubuntu") {
		needs, absent = append(needs, extraModules(host)), false
	}
	plan, err := system.Install(env, host, obtainable(host, needs)...)
	if err != nil || absent {
		return plan, err
	}
	modules, err := planModules(env, host)
	return slices.Concat(plan, modules, planOpenibd(env, host, found)), err
}

func extraModules(host *probe.Host) packages.Need {
	return packages.Need("linux-modules-extra-" + strings.TrimSpace(host.Kernel()))
}

// Undo implements steps.Undoer.
func (Step) Undo(_ context.Context, _ steps.Env, undoing steps.Undoing) (exec.Plan, error) {
	plan := undoing.Files
	if _, saved := undoing.Entry.Value(openibd, services.KeyEnabled); saved {
		if enabled, _ := services.UnitEnabled(undoing.Host, openibd); enabled {
			plan = append(plan, services.Systemctl("disable", openibd)...)
		}
	}
	return plan.On(undoing.Host.Name()), nil
}
