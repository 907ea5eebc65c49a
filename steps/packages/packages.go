// Package packages sees to the RDMA packages and the kernel modules, now and at boot.
// It also judges NVIDIA's own driver stack, and installs it when asked to.
package packages

import (
	"context"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/packages"
)

var optionOFED = steps.Word(steps.Option{
	Name: "ofed", Argument: "FILE", Path: true, Transient: true,
	Help: "install NVIDIA's MLNX_OFED from this .tgz or .iso (the kernel's own driver serves most uses)",
})

// Step never installs opensm: on Debian, that starts one on every port.
type Step struct{ steps.NoQuestions }

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: steps.Packages, Title: "Packages", Purpose: "Installs the RDMA packages that are missing, and loads the kernel modules.",
		Work:    "install the RDMA packages, and load the drivers",
		Options: []steps.Option{optionOFED.Option},
		Findings: []*steps.Kind{
			packageMissing, packageUnfinished, rdmaDriverNotLoaded, umadNotLoaded, providerMissing, verbsNotLoaded, moduleNotLoaded, moduleNotAtBoot,
			kernelModulesMissing, packages.RepositoryUnauthorized, ofedModulesMissing, ofedDropsCard, ofedPending, openibdNotAtBoot,
			ipoibNotLoaded, devicesClosed, beyondSudo,
		},
	}
}

// A package is judged by what it brings, which is the same on every system and needs no package database.
// Only dpkg is asked as well, since it leaves the files of an unfinished package in place.
var programs = []struct {
	need    packages.Need
	program string
}{
	{packages.PCIUtils, "lspci"}, {packages.VerbsUtils, "ibv_devinfo"}, {packages.RDMACMUtils, "rping"},
	{packages.Diagnostics, "ibstat"}, {packages.Perftest, "ib_write_bw"},
}

func hasRDMACore(host *probe.Host) bool {
	const rules = "/lib/udev/rules.d/90-rdma-hw-modules.rules"
	return host.Exists(rules) || host.Exists("/usr"+rules) || host.Exists("/etc/rdma/rdma.conf") || host.OFED().Installed
}

func missingTools(host *probe.Host) []packages.Need {
	var missing []packages.Need
	if !hasRDMACore(host) {
		missing = append(missing, packages.RDMACore)
	}
	for _, tool := range programs {
		if !host.Has(tool.program) {
			missing = append(missing, tool.need)
		}
	}
	return missing
}

func lacksProvider(cards []*probe.Card) bool {
	return slices.ContainsFunc(cards, func(card *probe.Card) bool {
		has, known := card.Host.HasProvider(card.Model.Family)
		return known && !has
	})
}

func obtainable(host *probe.Host, needs []packages.Need) []packages.Need {
	return steps.Where(needs, func(need packages.Need) bool { return packages.For(host, need) != "" })
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	result := steps.Because(steps.OK, "the packages are installed and the modules loaded")
	for _, host := range env.Hosts {
		if len(env.CardsOn(host)) == 0 {
			continue
		}
		if _, err := host.Program("ibstat"); err != nil && !exec.Missing(err) {
			result.Set(steps.Unknown, "what is installed on %s is not known", host.Label())
			continue
		}
		probeUnfinished(host, &result)
		probeOFED(env, host, &result)
		probeModules(env, host, &result)
		probePackages(env, host, &result)
		if env.Doctor {
			probeDevices(host, &result)
		}
	}
	probeSudo(env.Hosts[0], &result)
	if wantsOFED(env) {
		result.Set(steps.Todo, "MLNX_OFED is to be installed")
	}
	return result
}

func probeUnfinished(host *probe.Host, result *steps.Result) {
	var names, states []string
	for _, each := range host.UnfinishedPackages() {
		names, states = append(names, each.Name), append(states, each.Name+" ("+each.State+")")
	}
	if len(names) > 0 {
		result.Find(packageUnfinished.OnHost(host, "the installation of %s on %s is unfinished", text.List(names), host.Label()).
			Saw("dpkg lists %s", text.List(states)).Do("`ibwizard run packages` completes it."))
	}
}

func probePackages(env steps.Env, host *probe.Host, result *steps.Result) {
	if cards := env.CardsOn(host); lacksProvider(cards) {
		finding := providerMissing.OnHost(host, "RDMA programs on %s cannot use the card: libibverbs has no driver for it", host.Label()).
			Saw("no lib%s-rdmav*.so is installed", cards[0].Model.Family).Do("`ibwizard run packages` installs it.")
		if packages.For(host, packages.Providers) == "" {
			finding = finding.As(steps.Error, steps.Blocked).Do("%s", packages.WhyNone(host))
		}
		result.Find(finding)
	}
	missing := missingTools(host)
	if len(missing) == 0 {
		return
	}
	var names []string
	for _, need := range missing {
		names = append(names, string(need))
	}
	finding := packageMissing.OnHost(host, "%s lacks %s", host.Label(), text.List(names)).Do("`ibwizard run packages` installs what is missing.")
	if len(obtainable(host, missing)) == 0 {
		finding = finding.As(steps.Warning, steps.Warn).Do("%s", packages.WhyNone(host))
	}
	result.Find(finding)
}
