// Package services reads and plans systemd units: any unit, the tasks that ibwizard runs at boot,
// and opensm as each family of systems runs it.
package services

import (
	"path"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// UnitDir holds the administrator's own units and drop-ins.
const UnitDir = "/etc/systemd/system"

// UnitActive reads the mark that systemd leaves, which is much faster than asking it.
func UnitActive(host *probe.Host, unit string) bool {
	_, err := host.Link("/run/systemd/units/invocation:" + unit)
	return err == nil
}

// NeverStarted reports an instance of a template that has had none in this boot, without asking systemd.
// The first one brings the template's slice, which then stays.
func NeverStarted(host *probe.Host, unit string) bool {
	const slices = "/sys/fs/cgroup/system.slice"
	template, _, isInstance := strings.Cut(unit, "@")
	return isInstance && host.Exists(slices) && host.Lacks(path.Join(slices, "system-"+template+".slice"))
}

// UnitMasked reports a unit that cannot be started.
func UnitMasked(host *probe.Host, unit string) bool {
	target, _ := host.Link(path.Join(UnitDir, unit))
	return target == "/dev/null"
}

// UnitExists reports a unit file or an init script.
func UnitExists(host *probe.Host, unit string) bool {
	return hasUnitFile(host, unit) || host.Exists(initScript(unit))
}

func hasUnitFile(host *probe.Host, unit string) bool {
	dirs := []string{"/lib/systemd/system", "/usr/lib/systemd/system", UnitDir}
	return slices.ContainsFunc(dirs, func(dir string) bool { return host.Exists(path.Join(dir, unit)) })
}

func initScript(unit string) string { return "/etc/init.d/" + strings.TrimSuffix(unit, ".service") }

// UnitProperty asks systemd.
func UnitProperty(host *probe.Host, unit, property string) (string, error) {
	output := host.Query(exec.Run("systemctl", "show", "--property="+property, unit))
	return probe.ParseShellVariables(output.Text)[property], output.Failed()
}

// UnitEnabled asks systemd, which also knows about init scripts.
func UnitEnabled(host *probe.Host, unit string) (enabled, known bool) {
	output := host.Query(exec.Run("systemctl", "is-enabled", unit))
	return output.Failed() == nil, output.Err == nil
}

// Systemctl plans one action on some units, and journals nothing.
func Systemctl(action string, units ...string) exec.Plan {
	command := exec.Run(append([]string{"systemctl", action}, units...)...)
	return exec.Plan{{Title: titleOf(action, strings.Join(units, " ")), Op: command, Stops: action == "stop" || action == "restart"}}
}

func titleOf(action, units string) string {
	switch action {
	case "start":
		return text.F("start %s", units)
	case "stop":
		return text.F("stop %s", units)
	case "restart":
		return text.F("restart %s", units)
	case "enable":
		return text.F("have %s start at boot", units)
	case "disable":
		return text.F("keep %s from starting at boot", units)
	}
	return "systemctl " + action + " " + units
}

// The journal's keys for a unit's state.
const (
	KeyActive  = "active"
	KeyEnabled = "enabled"
	KeyMasked  = "masked"
)

// Enable plans a unit's start at boot, and journals that it had none.
func Enable(unit string) exec.Plan {
	plan := Systemctl("enable", unit)
	plan[0].Saves = []exec.Value{{Subject: unit, Key: KeyEnabled, Old: "false", New: "true"}}
	return plan
}

// Start plans a unit's start, and journals that it was not running.
func Start(unit string) exec.Plan {
	plan := Systemctl("start", unit)
	plan[0].Saves = []exec.Value{{Subject: unit, Key: KeyActive, Old: "false", New: "true"}}
	return plan
}

// ReloadSystemd makes new unit files count.
func ReloadSystemd() exec.Plan {
	return exec.Do(text.T("let systemd read its files again"), "systemctl", "daemon-reload")
}

// ReloadUdev makes new rules count.
func ReloadUdev() exec.Plan {
	return exec.Do(text.T("let udev read its rules again"), "udevadm", "control", "--reload")
}

// Settle waits for devices to get their names. Without udev there is nothing to wait for.
func Settle() exec.Change {
	return exec.Change{
		Title: text.T("wait for the devices to settle"), Op: exec.Run("udevadm", "settle", "--timeout=60"), Passive: true,
		Check: func(exec.Output) error { return nil },
	}
}
