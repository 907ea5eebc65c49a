package share

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/services"
)

const (
	// mountLimit is how long a boot tries beside its other work, and how long a later access waits.
	mountLimit = 30 * time.Second
	keyMade    = "folder-made"
)

// transportOptions are those that mount(8) needs too.
func (s share) transportOptions() []string {
	options := []string{"proto=rdma", "port=" + rdmaPort}
	if s.serverAddress.Is6() {
		options[0] = "proto=rdma6"
	}
	if s.readOnly {
		options = append(options, "ro")
	}
	return options
}

// version is empty unless the host has a TCP mount of this server. The kernel keeps one connection for each server and
// minor version, so this mount would ride on that one, or that one on this.
func (s share) version() string {
	if own := steps.First(ownMounts(s.client), func(m mount) bool { return m.point == s.mountPoint }); own.value("vers") != "" {
		return own.value("vers")
	}
	taken := map[string]bool{}
	for _, m := range slices.Concat(nfsMounts(s.client), configuredNFS(s.client)) {
		if mayBeSame := s.server == nil || !m.server().IsValid() || hasAddress(s.server, m.server()); mayBeSame && !m.overRDMA() {
			taken[m.value("vers")+m.value("nfsvers")] = true
		}
	}
	if newestIsTaken := taken["4.2"] || taken["4"] || taken[""]; !newestIsTaken {
		return ""
	}
	return steps.First([]string{"4.1", "3"}, func(version string) bool { return !taken[version] })
}

func (s share) mount() mount {
	options := append(s.transportOptions(), "nofail", "_netdev")
	if version := s.version(); version != "" {
		options = append(options, "vers="+version)
	}
	return mount{source: s.source(), point: s.mountPoint, kind: "nfs", options: options}
}

// unitFiles try the mount at boot without holding it up. If the server is away then, the first access mounts it.
func unitFiles(m mount) []system.File {
	literal := strings.NewReplacer("%", "%%").Replace
	mountName, automountName := unitOf(m.point, mountUnit), unitOf(m.point, automountUnit)
	file := func(name, format string, args ...any) system.File {
		return system.File{Path: path.Join(services.UnitDir, name), Content: fmt.Sprint(system.Header, fmt.Sprintf(format, args...))}
	}
	return []system.File{
		file(mountName, "[Unit]\nStartLimitIntervalSec=0\n\n[Mount]\nWhat=%s\nWhere=%s\nType=%s\nOptions=%s\nTimeoutSec=%.0f\n",
			literal(m.source), literal(m.point), m.kind, strings.Join(m.options, ","), mountLimit.Seconds()),
		file(automountName, "[Automount]\nWhere=%s\n", literal(m.point)),
		file("remote-fs.target.d/ibwizard-"+shortName(m.point)+".conf", "[Unit]\nWants=%s %s\n", automountName, mountName),
	}
}

func (s share) planClient(env steps.Env) (exec.Plan, error) {
	host := s.client
	if host == nil {
		return nil, nil
	}
	wanted := s.mount()
	files, err := system.PlanFiles(host, unitFiles(wanted)...)
	if err != nil {
		return nil, err
	}
	if len(files) > 0 {
		files = append(files, services.ReloadSystemd()...)
	}
	leaving, err := planLeaving(host, wanted)
	if err != nil {
		return nil, err
	}
	joining := planJoining(host, wanted, len(leaving) > 0)
	if s.server == nil && len(joining) > 0 {
		explain := joining[0].Check
		joining[0].Check = func(output exec.Output) error {
			steps.Noted[session](env).waitsForServer = explain(output)
			return nil
		}
	}
	return slices.Concat(planFolder(host, s.mountPoint), files, leaving, joining).On(host.Name()), nil
}

// planFolder journals each folder that it makes, deepest first, as rmdir needs them.
func planFolder(host *probe.Host, point string) exec.Plan {
	if _, remote := remoteAbove(host, point); remote || !host.Lacks(point) {
		return nil
	}
	plan := exec.Do(text.F("make the folder %s", point), "mkdir", "-p", point)
	for folder := point; folder != "/" && host.Lacks(folder); folder = path.Dir(folder) {
		plan[0].Saves = append(plan[0].Saves, exec.Value{Subject: folder, Key: keyMade, Old: "false", New: "true"})
	}
	return plan
}

// planLeaving unmounts what is at a point, unless that is the wanted source.
func planLeaving(host *probe.Host, wanted mount) (exec.Plan, error) {
	live, mounted := mountedAt(host, wanted.point)
	if !mounted || live.source == wanted.source {
		return nil, nil
	}
	if users := usersOf(host, wanted.point); len(users) > 0 {
		return nil, steps.Refuse("mount-busy", "%s on %s is in use by %s; end that, and try again", wanted.point, host.Label(), text.List(users))
	}
	return exec.Plan{{
		Title: text.F("unmount %s", wanted.point), Host: host.Name(), Op: exec.Run("umount", wanted.point).Within(2 * mountLimit),
		Check: func(output exec.Output) error {
			if strings.Contains(output.Text, "busy") {
				return steps.Refuse("mount-busy", "%s on %s is in use; `fuser -vm` with that folder may say by what", wanted.point, host.Label())
			}
			return output.Failed()
		},
	}}, nil
}

func planJoining(host *probe.Host, wanted mount, afterLeaving bool) exec.Plan {
	live, mounted := mountedAt(host, wanted.point)
	if mounted && !afterLeaving && live.has("ro") == wanted.has("ro") {
		return nil
	}
	name := unitOf(wanted.point, mountUnit)
	change := exec.Change{
		Title: text.F("mount %s at %s", wanted.source, wanted.point), Op: exec.Run("systemctl", "start", name).Within(3 * mountLimit),
		Check: func(output exec.Output) error { return whyNotMounted(host, name, output) },
	}
	if access := map[bool]string{true: "ro", false: "rw"}[wanted.has("ro")]; mounted && !afterLeaving {
		change.Op, change.Check = exec.Run("mount", "-o", "remount,"+access, wanted.point), exec.Output.Failed
	}
	return exec.Plan{change}
}

// whyNotMounted has mount.nfs's own words, which systemctl keeps to itself.
func whyNotMounted(host *probe.Host, name string, output exec.Output) error {
	if output.Failed() == nil {
		return nil
	}
	log := host.Anew().Query(exec.Run("journalctl", "--boot", "--lines=8", "--output=cat", "--no-pager", "--unit="+name))
	for _, line := range slices.Backward(strings.Split(text.CleanLines(log.Text), "\n")) {
		if strings.HasPrefix(line, "mount.nfs") {
			return text.Errorf("%s", line)
		}
		if strings.Contains(line, "timed out") {
			return text.Errorf("the server gave no answer over RDMA in %.0f seconds", mountLimit.Seconds())
		}
	}
	return output.Failed()
}

var (
	globEscapes = strings.NewReplacer("*", `\*`, "?", `\?`, "[", `\[`)
	// linkOfProcess passes over find's complaints about processes that have just ended.
	linkOfProcess = regexp.MustCompile(`(?m)^/proc/(\d+)/`)
)

// usersOf names the mounts and processes that keep a mount busy. It reads links under /proc, and so never waits for the server.
func usersOf(host *probe.Host, point string) (users []string) {
	const enough = 5
	for _, m := range allMounts(host) {
		// The server's own file systems beneath it are mounted on demand, and go with it.
		if m.point != point && isWithin(m.point, point) && !m.isNFS() {
			users = append(users, text.F("the mount at %s", m.point))
		}
	}
	pattern := globEscapes.Replace(point)
	found := host.Query(exec.Run("find", "/proc", "-maxdepth", "3", "-path", "/proc/[a-z]*", "-prune", "-o",
		"(", "-lname", pattern, "-o", "-lname", pattern+"/*", ")", "-print"))
	for _, match := range linkOfProcess.FindAllStringSubmatch(found.Text, -1) {
		users = append(users, text.F("%s (process %s)", host.Value("/proc", match[1], "comm"), match[1]))
	}
	users = slices.Compact(users)
	return users[:min(len(users), enough)]
}
