package packages

import (
	"path"
	"slices"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/packages"
)

const buildLimit = 2 * time.Hour

// installation is how far an action has got with MLNX_OFED.
type installation struct {
	unpacked, askedInstaller, prepared, rebuilt, installed bool
	// wants are the packages that the installer has asked for.
	wants []packages.Need
}

var (
	staysInstalled = text.Define("ofed-installed", "MLNX_OFED (its own ofed_uninstall.sh removes it)")
	staysRemoved   = text.Define("packages-removed", "the removal of %s")
)

// wantsOFED is for this host alone: a bundle fits one system and one kernel.
func wantsOFED(env steps.Env) bool {
	file, host := optionOFED.Get(env), env.Hosts[0]
	if file == "" || steps.Noted[installation](env).installed {
		return false
	}
	wanted := namedBundle(file).version
	if b, found := readBundle(host, ofedDir+"/given"); found && wanted == "" && steps.Noted[installation](env).unpacked {
		wanted = b.version
	}
	if stack := host.OFED(); stack.Version == "" || wanted == "" || stack.Version.Compare(wanted) != 0 {
		return true
	}
	theirs, _ := modulesAreNVIDIAs(host)
	return !theirs
}

// Validate implements steps.Validator.
func (Step) Validate(env steps.Env) error {
	file := optionOFED.Get(env)
	if file == "" {
		return nil
	}
	if _, err := env.Hosts[0].Info(file); err != nil {
		return steps.BadInput("--ofed: %v", err)
	}
	return namedBundle(file).fits(env.Hosts[0])
}

func planOFED(env steps.Env) (exec.Plan, error) {
	plan, err := nextOFEDStage(env)
	if steps.MayRestart.Get(env) {
		plan = plan.Before(exec.Plan{restartStack(env.Hosts[0])})
	}
	return plan, err
}

// nextOFEDStage gives one stage at a time, since each needs what the one before has made.
func nextOFEDStage(env steps.Env) (exec.Plan, error) {
	host := env.Hosts[0]
	inTheWay, err := displaced(host)
	if err != nil {
		return nil, err
	}
	if !steps.Noted[installation](env).unpacked {
		plan := planUnpack(optionOFED.Get(env), ofedDir+"/given")
		plan[0].Note = text.T("The kernel's own driver does RDMA, IPoIB and RoCE, and survives kernel updates. " +
			"MLNX_OFED is worth it only for a feature that needs it, such as GPUDirect or InfiniBand virtual functions.")
		return plan.Then(func() { steps.Noted[installation](env).unpacked = true }), nil
	}
	given, found := readBundle(host, ofedDir+"/given")
	if !found {
		return nil, steps.Refuse("ofed-unfit", "%s holds no mlnxofedinstall", optionOFED.Get(env))
	}
	if err := given.fits(host); err != nil {
		return nil, err
	}
	switch {
	case !steps.Noted[installation](env).prepared:
		return planPrerequisites(env, host, given)
	case given.hasModulesFor(host):
		return planReplacement(host, inTheWay, installer(env, given)), nil
	case !steps.Noted[installation](env).rebuilt:
		return planRebuild(env, given), nil
	}
	// The rebuild installs nothing. It leaves a new bundle, whose own installer is the one to run.
	if extended, found := readBundle(host, ofedDir+"/rebuilt"); found {
		return planReplacement(host, inTheWay, installer(env, extended)), nil
	}
	archives := host.Glob(ofedDir + "/build/*-ext.tgz")
	if len(archives) == 0 {
		return nil, text.Error("the rebuild left no new bundle in " + ofedDir + "/build")
	}
	return planUnpack(archives[0], ofedDir+"/rebuilt"), nil
}

// planPrerequisites asks the installer itself what it lacks.
func planPrerequisites(env steps.Env, host *probe.Host, given bundle) (exec.Plan, error) {
	progress := steps.Noted[installation](env)
	if !progress.askedInstaller {
		return exec.Plan{askInstaller(given, progress)}, nil
	}
	needs := slices.Clone(progress.wants)
	if !host.Exists("/lib/modules/" + host.Kernel() + "/build") {
		needs = append(needs, kernelHeaders(host))
	}
	plan, err := system.Install(env, host, needs...)
	if err == nil && len(plan) == 0 {
		progress.prepared = true
		return nextOFEDStage(env)
	}
	return plan.Then(func() { progress.prepared = true }), err
}

func askInstaller(given bundle, progress *installation) exec.Change {
	return exec.Change{
		Title: text.T("ask the installer what it needs"), Passive: true,
		Op: exec.Run(path.Join(given.dir, "mlnxofedinstall"), "--check-deps-only", "--without-fw-update"),
		Check: func(output exec.Output) error {
			progress.askedInstaller = true
			for _, name := range probe.ParseOFEDReport(output.Text).MissingPackages {
				progress.wants = append(progress.wants, packages.Need(name))
			}
			if len(progress.wants) > 0 {
				return nil
			}
			return explainInstaller(output)
		},
	}
}

func kernelHeaders(host *probe.Host) packages.Need {
	switch os := host.OS(); {
	case os.Proxmox && os.Version.Major() < 12:
		return packages.Need("pve-headers-" + host.Kernel())
	case os.Proxmox:
		return packages.Need("proxmox-headers-" + host.Kernel())
	case os.Is("debian"):
		return packages.Need("linux-headers-" + host.Kernel())
	case os.Is("suse"):
		return "kernel-default-devel"
	}
	return packages.Need("kernel-devel-" + host.Kernel())
}

func planRebuild(env steps.Env, given bundle) exec.Plan {
	const build = ofedDir + "/build"
	plan := append(exec.Do(text.T("clear an earlier build"), "rm", "-rf", build, ofedDir+"/rebuilt"), exec.Do(text.T("make the build folder"), "mkdir", "-p", build)...)
	plan = append(plan, exec.Change{
		Title: text.T("build the modules for this kernel (this takes long)"), Check: explainInstaller,
		Op: exec.Run(path.Join(given.dir, "mlnx_add_kernel_support.sh"), "-m", given.dir, "--make-tgz", "--skip-repo", "-t", build, "-y").Within(buildLimit),
	})
	for i := range plan {
		plan[i].Passive = true
	}
	return plan.Then(func() { steps.Noted[installation](env).rebuilt = true })
}

// installer never gets --force, which purges all that depends on the RDMA libraries, and never flashes firmware.
func installer(env steps.Env, b bundle) exec.Change {
	manager, _ := packages.ManagerOf(env.Hosts[0]) // the installer runs it
	change := exec.Change{
		Title: text.F("install MLNX_OFED %s", string(b.version)), Stays: staysInstalled.With(), Check: explainInstaller,
		Note: text.T("The installer replaces the system's RDMA packages and modules. It does not touch the firmware."),
		Op: exec.Command{
			Argv: []string{path.Join(b.dir, "mlnxofedinstall"), "--without-fw-update"}, Env: manager.Env,
			Stdin: exec.Blob("y\n"), Timeout: buildLimit, Steady: true,
		},
	}
	change.Then(func() { steps.Noted[installation](env).installed = true })
	return change
}

func explainInstaller(output exec.Output) error {
	if output.Failed() == nil {
		return nil
	}
	switch report := probe.ParseOFEDReport(output.Text); {
	case len(report.Dependants) > 0:
		return text.Errorf("remove %s first, if you can do without them (exit %d)", strings.Join(report.Dependants, " "), output.Exit)
	case len(report.MissingPackages) > 0:
		return text.Errorf("install %s first (exit %d)", strings.Join(report.MissingPackages, " "), output.Exit)
	case report.UnsupportedKernel != "" || report.BuildFailed:
		return text.Errorf("this bundle does not build for the running kernel; use a newer one, or the kernel's own driver. See %s (exit %d)",
			report.Log, output.Exit)
	case report.FailedPackage != "":
		return text.Errorf("%s did not install. See %s (exit %d)", report.FailedPackage, report.Log, output.Exit)
	case output.Exit == exitNoSpace:
		return text.Errorf("the disk is full (exit %d)", output.Exit)
	}
	return output.Failed()
}

const exitNoSpace = 28
