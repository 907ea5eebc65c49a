package packages

import (
	"path"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/packages"
)

const (
	buildLimit = 2 * time.Hour
	// The stages of an installation, as marks in the action's notes.
	unpacked, prepared, rebuilt, installed = "ofed unpacked", "ofed prepared", "ofed rebuilt", "ofed installed"
)

// wantsOFED is for this host alone: a bundle fits one system and one kernel.
func wantsOFED(env steps.Env) bool {
	file, host := env.Answers.Value(optionOFED), env.Hosts[0]
	if file == "" || env.Notes.Marked(installed) {
		return false
	}
	wanted := namedBundle(file).version
	if b, found := readBundle(host, ofedDir+"/given"); found && wanted == "" && env.Notes.Marked(unpacked) {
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
	file := env.Answers.Value(optionOFED)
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
	if env.Answers.Is(steps.OptionReset) {
		plan = plan.Before(exec.Plan{restartStack(env.Hosts[0])})
	}
	return plan, err
}

// nextOFEDStage gives one stage at a time, since each needs what the one before has made.
func nextOFEDStage(env steps.Env) (exec.Plan, error) {
	host := env.Hosts[0]
	removal, err := planRemoval(host)
	if err != nil {
		return nil, err
	}
	if !env.Notes.Marked(unpacked) {
		plan := planUnpack(env.Answers.Value(optionOFED), ofedDir+"/given")
		plan[0].Note = text.T("The kernel's own driver does RDMA, IPoIB and RoCE, and survives kernel updates. " +
			"MLNX_OFED is worth it only for a feature that needs it, such as GPUDirect or InfiniBand virtual functions.")
		env.Notes.MarkAfter(&plan[len(plan)-1], unpacked)
		return plan, nil
	}
	given, found := readBundle(host, ofedDir+"/given")
	if !found {
		return nil, steps.Refuse("ofed-unfit", "%s holds no mlnxofedinstall", env.Answers.Value(optionOFED))
	}
	if err := given.fits(host); err != nil {
		return nil, err
	}
	switch {
	case !env.Notes.Marked(prepared):
		return planPrerequisites(env, host, given)
	case given.hasModulesFor(host):
		return append(removal, installer(env, given)), nil
	case !env.Notes.Marked(rebuilt):
		return planRebuild(env, given), nil
	}
	// The rebuild installs nothing. It leaves a new bundle, whose own installer is the one to run.
	if extended, found := readBundle(host, ofedDir+"/rebuilt"); found {
		return append(removal, installer(env, extended)), nil
	}
	archives := host.Glob(ofedDir + "/build/*-ext.tgz")
	if len(archives) == 0 {
		return nil, text.Error("the rebuild left no new bundle in " + ofedDir + "/build")
	}
	return planUnpack(archives[0], ofedDir+"/rebuilt"), nil
}

// planPrerequisites asks the installer itself what it lacks.
func planPrerequisites(env steps.Env, host *probe.Host, given bundle) (exec.Plan, error) {
	const wanted = "ofed wants "
	var needs []packages.Need
	for _, name := range env.Notes.After(wanted) {
		needs = append(needs, packages.Need(name))
	}
	if !env.Notes.Marked(wanted) {
		check := exec.Run(path.Join(given.dir, "mlnxofedinstall"), "--check-deps-only", "--without-fw-update")
		return exec.Plan{{Title: text.T("ask the installer what it needs"), Op: check, Passive: true, Check: func(output exec.Output) error {
			missing := probe.ParseOFEDReport(output.Text).MissingPackages
			env.Notes.Mark(wanted)
			for _, name := range missing {
				env.Notes.Mark(wanted + name)
			}
			if len(missing) > 0 {
				return nil
			}
			return explainInstaller(output)
		}}}, nil
	}
	if !host.Exists("/lib/modules/" + host.Kernel() + "/build") {
		needs = append(needs, kernelHeaders(host))
	}
	plan, err := system.Install(env, host, needs...)
	if err == nil && len(plan) == 0 {
		env.Notes.Mark(prepared)
		return nextOFEDStage(env)
	}
	if err == nil {
		env.Notes.MarkAfter(&plan[len(plan)-1], prepared)
	}
	return plan, err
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
	env.Notes.MarkAfter(&plan[len(plan)-1], rebuilt)
	return plan
}

// installer never gets --force, which purges all that depends on the RDMA libraries, and never flashes firmware.
func installer(env steps.Env, b bundle) exec.Change {
	change := exec.Change{
		Title: text.F("install MLNX_OFED %s", string(b.version)), Permanent: "MLNX_OFED (its own ofed_uninstall.sh removes it)", Check: explainInstaller,
		Note: text.T("The installer replaces the system's RDMA packages and modules. It does not touch the firmware."),
		Op:   exec.Command{Argv: []string{path.Join(b.dir, "mlnxofedinstall"), "--without-fw-update"}, Stdin: exec.Blob("y\n"), Timeout: buildLimit, Steady: true},
	}
	env.Notes.MarkAfter(&change, installed)
	return change
}

func explainInstaller(output exec.Output) error {
	if output.Failed() == nil {
		return nil
	}
	var cause string
	switch report := probe.ParseOFEDReport(output.Text); {
	case len(report.Dependants) > 0:
		cause = text.F("remove %s first, if you can do without them", strings.Join(report.Dependants, " "))
	case len(report.MissingPackages) > 0:
		cause = text.F("install %s first", strings.Join(report.MissingPackages, " "))
	case report.UnsupportedKernel != "" || report.BuildFailed:
		cause = text.F("this bundle does not build for the running kernel; use a newer one, or the kernel's own driver. See %s", report.Log)
	case report.FailedPackage != "":
		cause = text.F("%s did not install. See %s", report.FailedPackage, report.Log)
	case output.Exit == 28:
		cause = "the disk is full"
	default:
		return output.Failed()
	}
	return text.Errorf("%s (exit %d)", cause, output.Exit)
}
