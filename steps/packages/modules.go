package packages

import (
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/packages"
	"ibwizard/steps/system/services"
)

const (
	umad        = "ib_umad"
	uverbs      = "ib_uverbs"
	rdmaCM      = "rdma_ucm"
	ipoib       = "ib_ipoib"
	modulesFile = "/etc/modules-load.d/ibwizard.conf"
)

// wantedModules gives the card drivers, which load by themselves, and the modules above them, which have to be listed.
// A card that is Ethernet now may be switched, so it gets InfiniBand's too.
func wantedModules(env steps.Env, host *probe.Host) (drivers, upper []string) {
	upper = []string{uverbs, rdmaCM}
	for _, port := range env.PortsOn(host) {
		family := port.Card.Model.Family
		if !port.Function().Unbound {
			drivers = append(drivers, family.RDMA())
		}
		if family == probe.Mlx4 && port.Layer == probe.Ethernet {
			drivers = append(drivers, "mlx4_en")
		}
		if !port.Card.Model.EthernetOnly && len(upper) == 2 {
			upper = append(upper, umad, ipoib)
		}
	}
	slices.Sort(drivers)
	return slices.Compact(drivers), upper
}

func notLoaded(env steps.Env, host *probe.Host) []string {
	drivers, upper := wantedModules(env, host)
	return steps.Where(append(drivers, upper...), host.ModuleMissing)
}

// notAtBoot is empty until rdma-core is there, since its lists do the job.
func notAtBoot(env steps.Env, host *probe.Host) (unlisted, blacklisted []string) {
	drivers, upper := wantedModules(env, host)
	if hasRDMACore(host) && !host.Exists("/etc/rdma/rdma.conf") {
		unlisted = steps.Where(upper, func(module string) bool { return !host.ListedForBoot(module) })
	}
	return unlisted, steps.Where(append(drivers, upper...), func(module string) bool { return len(host.Blacklisted(module)) > 0 })
}

func probeModules(env steps.Env, host *probe.Host, result *steps.Result) {
	missing := notLoaded(env, host)
	if len(missing) > 0 {
		if file, known := host.ModuleFile(missing[0]); known && file == "" {
			result.Find(modulesAbsent(host, missing))
		}
	}
	var minor []string
	for _, module := range missing {
		finding, grave := judgeModule(env, host, module)
		if !grave {
			minor = append(minor, module)
			continue
		}
		finding = finding.Saw("/sys/module/%s is missing", module).Do("`ibwizard run packages` loads it, now and at boot.")
		for _, line := range host.Blacklisted(module) {
			finding = finding.Saw("%s", line)
		}
		result.Find(finding)
	}
	if len(minor) > 0 {
		result.Find(moduleNotLoaded.OnHost(host, "%s has not loaded %s", host.Label(), text.List(minor)).Do("`ibwizard run packages` loads them."))
	}

	unlisted, blacklisted := notAtBoot(env, host)
	usesInfiniBand := slices.ContainsFunc(env.PortsOn(host), func(port *probe.Port) bool { return port.Layer == probe.InfiniBand })
	fleeting := steps.Where(slices.Compact(slices.Sorted(slices.Values(append(unlisted, blacklisted...)))), func(module string) bool {
		return !slices.Contains(missing, module) && (usesInfiniBand || (module != umad && module != ipoib))
	})
	if len(fleeting) > 0 {
		result.Find(moduleNotAtBoot.OnHost(host, "%s will not load %s at boot", host.Label(), text.List(fleeting)).
			Saw("it is blacklisted, or neither rdma-core's rdma.conf and infiniband.conf nor /etc/modules-load.d lists it").Do("`ibwizard run packages` sees to it."))
	}
}

// judgeModule tells the modules whose absence breaks a port from those that only take a feature away.
func judgeModule(env steps.Env, host *probe.Host, module string) (finding steps.Finding, grave bool) {
	ports := env.PortsOn(host)
	switch {
	case strings.HasSuffix(module, "_ib"):
		return rdmaDriverNotLoaded.OnHost(host, "%s is not loaded, so %s has no RDMA device", module, host.Label()), true
	case !slices.ContainsFunc(ports, func(port *probe.Port) bool { return port.Device != "" }):
	case module == uverbs:
		return verbsNotLoaded.OnHost(host, "ib_uverbs is not loaded, so programs on %s cannot use the card", host.Label()), true
	// The kernel loads it on demand, unless it is told not to.
	case module == rdmaCM && len(host.Blacklisted(module)) > 0:
		return verbsNotLoaded.OnHost(host, "rdma_ucm is not loaded, so programs on %s cannot connect through rdma_cm", host.Label()), true
	case module == ipoib:
		return judgeIPoIB(env, host)
	case module == umad:
		ours := services.SubnetManager(host).Ports().GUIDs
		needy := steps.Where(ports, func(port *probe.Port) bool {
			return port.Layer == probe.InfiniBand && port.Linked() && (port.State != probe.Active || slices.Contains(ours, port.GUID))
		})
		if len(needy) > 0 {
			return umadNotLoaded.OnPort(needy[0], "ib_umad is not loaded, so no subnet manager can run on %s", host.Label()).Also(needy...), true
		}
	}
	return finding, false
}

// judgeIPoIB minds the lack of an interface only on a host that is meant to have one. A fresh host is not.
func judgeIPoIB(env steps.Env, host *probe.Host) (finding steps.Finding, grave bool) {
	for _, port := range env.PortsOn(host) {
		if !env.Doctor || port.Layer != probe.InfiniBand || port.State != probe.Active {
			continue
		}
		finding = ipoibNotLoaded.OnPort(port, "ib_ipoib is not loaded, so %s has no interface", port.Label())
		if far := env.Map.Sure(port); far != nil && len(far.Addresses()) > 0 {
			return finding.Saw("%s, at the other end, has %s", far.Label(), far.Addresses()[0]), true
		}
		grave = len(host.Blacklisted(ipoib)) > 0 || host.ListedForBoot(ipoib)
	}
	return finding.As(steps.Warning, steps.Todo), grave
}

func modulesAbsent(host *probe.Host, missing []string) steps.Finding {
	finding := kernelModulesMissing.OnHost(host, "kernel %s has no %s", host.Kernel(), text.List(missing)).Saw("modinfo does not find %s", missing[0])
	if host.OS().Is("ubuntu") {
		return finding.As(steps.Error, steps.Todo).Do("Ubuntu keeps them in %s; `ibwizard run packages` installs it.", extraModules(host))
	}
	return finding
}

func planModules(env steps.Env, host *probe.Host) (exec.Plan, error) {
	unlisted, blacklisted := notAtBoot(env, host)
	var plan exec.Plan
	if len(unlisted) > 0 {
		text, err := host.Text(modulesFile)
		if exec.Missing(err) {
			text = system.Header
		}
		if plan, err = host.PlanFile(modulesFile, configfile.ReplaceLine(text, 0, strings.Join(unlisted, "\n")), 0o644); err != nil {
			return nil, err
		}
	}
	load := slices.Compact(slices.Sorted(slices.Values(append(notLoaded(env, host), blacklisted...))))
	if len(load) == 0 {
		return plan, nil
	}
	loading, err := packages.LoadModules(host, load...)
	return append(slices.Concat(plan, loading), services.Settle()), err
}
