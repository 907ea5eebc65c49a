package packages

import (
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/services"
)

const openibd = "openibd.service"

// drops reports that a release of NVIDIA's stack has no driver for a card.
func drops(version probe.Version, card *probe.Card) bool {
	return card.Model.NewestOFED != "" && version != "" && version.Compare(probe.Version(card.Model.NewestOFED)) > 0
}

// modulesAreNVIDIAs goes by where the running kernel would load its core RDMA module from.
func modulesAreNVIDIAs(host *probe.Host) (theirs, known bool) {
	file, known := host.ModuleFile("ib_core")
	return strings.Contains(file, "/updates/") || strings.Contains(file, "/extra/") || strings.Contains(file, "/weak-updates/"), known
}

func probeOFED(env steps.Env, host *probe.Host, result *steps.Result) {
	stack := host.OFED()
	if !stack.Installed {
		return
	}
	result.Detail("%s runs %s. None of the system's RDMA packages is mixed into it.", host.Label(), stack)
	if enabled, known := services.UnitEnabled(host, openibd); known && !enabled {
		result.Find(openibdNotAtBoot.OnHost(host, "openibd does not start at boot on %s", host.Label()).Do("`ibwizard run packages` enables it."))
	}
	for _, card := range env.CardsOn(host) {
		if drops(stack.Version, card) && card.Ports[0].Device == "" {
			result.Find(ofedDropsCard.OnCard(card, "%s has no driver for the %s", stack, card.Model.Name).Wanted("the kernel's own driver"))
		}
	}
	switch theirs, known := modulesAreNVIDIAs(host); {
	case known && !theirs:
		file, _ := host.ModuleFile("ib_core")
		finding := ofedModulesMissing.OnHost(host, "kernel %s has outrun %s, which has no modules for it", host.Kernel(), stack).
			Saw("ib_core would load from %q", file).Wanted("a module under updates/ or extra/")
		if event, found := host.LastKernelEvent("", probe.SymbolMismatch); found {
			finding = finding.Saw("kernel: %s", event.Line)
		}
		result.Find(finding)
		return
	case known && host.ModuleMissing("mlx_compat") && !host.ModuleMissing("ib_core"):
		result.Find(ofedPending.OnHost(host, "%s is installed on %s, and waits for a reboot", stack, host.Label()).Saw("mlx_compat is not loaded"))
		return
	}
	if event, found := host.LastKernelEvent("", probe.SymbolMismatch); found {
		result.Detail("A module of the kernel's own does not load with this stack: %s", event.Line)
	}
}

func planOpenibd(env steps.Env, host *probe.Host, found steps.Result) exec.Plan {
	var plan exec.Plan
	if found.Has(openibdNotAtBoot) {
		plan = services.Enable(openibd)
	}
	if found.Has(ofedPending) && steps.MayRestart.Get(env) {
		plan = append(plan, restartStack(host))
	}
	return plan
}

// restartStack takes all that is on the interfaces with it, since the new drivers may give them other names.
func restartStack(host *probe.Host) exec.Change {
	return exec.Change{
		Title: text.T("restart NVIDIA's driver stack"), Cuts: system.Netdevs(host.Cards()...), Check: checkOpenibd,
		Note: text.F("Every ConnectX link of %s drops, Ethernet too, with all that runs over it. Only what the network configuration holds comes back; addresses and routes that were set by hand do not.", host.Label()),
		Op:   exec.Command{Argv: []string{"/etc/init.d/openibd", "restart"}, Timeout: 5 * time.Minute, Steady: true},
	}
}

// checkOpenibd reads the lines: the last one says OK even when no module has loaded.
func checkOpenibd(output exec.Output) error {
	switch report := probe.ParseOFEDReport(output.Text); {
	case report.Holder != "":
		return text.Errorf("the module %s keeps the stack from unloading; reboot instead", report.Holder)
	case report.ModulesMissing:
		return text.Errorf("the stack has no modules for this kernel; install it again with --ofed")
	case !report.Succeeded:
		return text.Errorf("openibd said %q; reboot instead", output.LastLine())
	}
	return nil
}

// TookEffect implements steps.Witness. Only NVIDIA's stack waits for a reboot, and it alone has this module.
func (Step) TookEffect(host *probe.Host, _ *probe.Card) bool {
	return host.Exists("/sys/module/mlx_compat")
}
