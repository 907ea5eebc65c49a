package packages

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// RepositoryUnauthorized can come up in any step that installs.
var RepositoryUnauthorized = &steps.Kind{
	Code: "repository-unauthorized", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungTraffic, Aside: true,
	Symptom: "`apt-get update` ends with 401 Unauthorized.",
	Cause:   "Proxmox's enterprise repository needs a subscription. The RDMA packages come from Debian, so they install all the same.",
	ByHand:  "Switch the enterprise repositories off, or use pve-no-subscription.",
}

const (
	lockLimit    = 20 * time.Second
	refreshLimit = 5 * time.Minute
	installLimit = 20 * time.Minute
)

var (
	staysInstalled  = text.Define("packages-installed", "the installation of %s")
	staysConfigured = text.Define("packages-configured", "the configuring of unfinished packages")
	staysLoaded     = text.Define("modules-loaded", "the loading of %s")
)

// Install plans the packages for some needs, after the end of any installation that was cut off.
func Install(env steps.Env, host *probe.Host, needs ...Need) (exec.Plan, error) {
	var names []string
	for _, need := range needs {
		if Unfinished(host, need) {
			continue
		}
		name := For(host, need)
		if name == "" {
			return nil, steps.Refuse("no-package", "%s is missing on %s. %s", need, host.Label(), WhyNone(host))
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(needs) == 0 {
		return nil, nil
	}
	plan, err := mend(env, host, slices.Contains(needs, OpenSM))
	if err != nil || len(names) == 0 {
		return plan, err
	}
	install, err := InstallNamed(env, host, names)
	return append(plan, install...), err
}

// InstallNamed plans packages by the names that the host's manager has for them.
func InstallNamed(env steps.Env, host *probe.Host, names []string) (exec.Plan, error) {
	manager, _ := ManagerOf(host)
	refresh, argv, err := manager.installCommand(env, host, names)
	if err != nil {
		return nil, err
	}
	listed := strings.Join(names, " ")
	install := manager.change(text.F("install %s", listed), argv, listed, func() bool { return false })
	install.Stays = staysInstalled.With(listed)
	return slices.Concat(refresh, manager.awaitLock(host), exec.Plan{install}).On(host.Name()), nil
}

// awaitLock gives up early for a manager that would wait for its lock until the time for the installation has run out.
func (m Manager) awaitLock(host *probe.Host) exec.Plan {
	if m.Await == nil || !host.Has(m.Await[0]) {
		return nil
	}
	return exec.Plan{{
		Title: text.T("see that no other program is changing the packages"), Op: exec.Run(m.Await...).Within(lockLimit), Passive: true,
		Check: func(output exec.Output) error {
			if m.isLockedOut(output) {
				return m.explain(output, "")
			}
			return nil
		},
	}}
}

func (m Manager) installCommand(env steps.Env, host *probe.Host, names []string) (refresh exec.Plan, argv []string, err error) {
	if dir := steps.PackageDir.Get(env); dir != "" {
		argv, err = m.offlineCommand(host, dir, names)
		return nil, argv, err
	}
	if m.Refresh != nil && !aptListsAreFresh(host) {
		refresh = exec.Plan{m.refresh(env, host)}
	}
	return refresh, slices.Concat(m.Install, names), nil
}

// change runs the manager to its end. A failure counts unless it is harmless.
func (m Manager) change(title string, argv []string, names string, harmless func() bool) exec.Change {
	return exec.Change{
		Title: title, Op: exec.Command{Argv: argv, Env: m.Env, Timeout: installLimit, Steady: true},
		Check: func(output exec.Output) error {
			if err := m.explain(output, names); err != nil && !harmless() {
				return err
			}
			return nil
		},
	}
}

func aptListsAreFresh(host *probe.Host) bool {
	info, err := host.Info("/var/lib/apt/lists/partial")
	return err == nil && info.Age < 30*time.Minute && len(host.Glob("/var/lib/apt/lists/*_Packages*")) > 0
}

// refresh never stops the plan: one broken repository fails it, and the others are refreshed all the same.
func (m Manager) refresh(env steps.Env, host *probe.Host) exec.Change {
	return exec.Change{
		Title: text.T("refresh the package lists"), Op: exec.Command{Argv: m.Refresh, Timeout: refreshLimit}, Passive: true,
		Check: func(output exec.Output) error {
			for line := range strings.Lines(output.Text) {
				if strings.Contains(line, "401  Unauthorized") {
					finding := RepositoryUnauthorized.OnHost(host, "a package repository answers 401; the RDMA packages do not come from it")
					env.Notes.Findings = append(env.Notes.Findings, finding.Saw("%s", strings.TrimSpace(line)))
					break
				}
			}
			return nil
		},
	}
}

var opensmPackage = regexp.MustCompile(`^opensm-\d`)

func (m Manager) offlineCommand(host *probe.Host, dir string, names []string) ([]string, error) {
	entries, err := host.List(dir)
	if err != nil {
		return nil, steps.BadInput("--package-dir on %s: %v", host.Label(), err)
	}
	argv := slices.Clone(m.Offline)
	for _, entry := range entries {
		// Where every file is installed, opensm has to wait for the step that has checked the fabric.
		unasked := m.OfflineSource == "" && opensmPackage.MatchString(entry) && !slices.Contains(names, string(OpenSM))
		if match, _ := path.Match(m.Files, entry); match && !unasked {
			argv = append(argv, m.OfflineSource+path.Join(dir, entry))
		}
	}
	if len(argv) == len(m.Offline) {
		return nil, steps.BadInput("%s holds no %s; bring %s, with what they depend on", dir, m.Files, strings.Join(names, " "))
	}
	if m.OfflineSource != "" {
		argv = append(argv, names...)
	}
	return argv, nil
}

// RefuseArchive is the check for unpacking: a bad archive is bad input, and has left nothing behind.
func RefuseArchive(output exec.Output) error {
	if err := output.Failed(); err != nil {
		return steps.Refuse("bad-archive", "%v", err)
	}
	return nil
}
