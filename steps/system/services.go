package system

import (
	"fmt"
	"io/fs"
	"path"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
)

// UnitDir holds the administrator's own units and drop-ins.
const UnitDir = "/etc/systemd/system"

// Header starts every file that is wholly ibwizard's.
const Header = "# Written by ibwizard. `ibwizard undo` takes it back.\n"

// UnitActive reads the mark that systemd leaves, which is much faster than asking it.
func UnitActive(host *probe.Host, unit string) bool {
	_, err := host.Link("/run/systemd/units/invocation:" + unit)
	return err == nil
}

// UnitMasked reports a unit that cannot be started.
func UnitMasked(host *probe.Host, unit string) bool {
	target, _ := host.Link(path.Join(UnitDir, unit))
	return target == "/dev/null"
}

// UnitExists reports a unit file or an init script.
func UnitExists(host *probe.Host, unit string) bool {
	for _, dir := range []string{"/lib/systemd/system", "/usr/lib/systemd/system", UnitDir} {
		if host.Exists(path.Join(dir, unit)) {
			return true
		}
	}
	return host.Exists("/etc/init.d/" + strings.TrimSuffix(unit, ".service"))
}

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

// Systemctl plans one action on some units.
func Systemctl(action string, units ...string) exec.Plan {
	return exec.Do(action+" "+strings.Join(units, " "), append([]string{"systemctl", action}, units...)...)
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

// ReloadSystemd makes new unit files count.
func ReloadSystemd() exec.Plan {
	return exec.Do("let systemd read its files again", "systemctl", "daemon-reload")
}

// ReloadUdev makes new rules count.
func ReloadUdev() exec.Plan {
	return exec.Do("let udev read its rules again", "udevadm", "control", "--reload")
}

// Settle waits for devices to get their names. Without udev there is nothing to wait for.
func Settle() exec.Change {
	return exec.Change{
		Title: "wait for the devices to settle", Op: exec.Run("udevadm", "settle", "--timeout=60"), Passive: true,
		Check: func(exec.Output) error { return nil },
	}
}

// File is one file's wanted content.
type File struct {
	Path, Content string
	// Private files are for root alone.
	Private bool
	// IfAbsent files are only made, never replaced.
	IfAbsent bool
}

// PlanFiles plans those that differ.
func PlanFiles(host *probe.Host, files ...File) (exec.Plan, error) {
	var plan exec.Plan
	for _, file := range files {
		if file.IfAbsent && host.Exists(file.Path) {
			continue
		}
		mode := fs.FileMode(0o644)
		if file.Private {
			mode = 0o600
		}
		write, err := host.PlanFile(file.Path, file.Content, mode)
		if err != nil {
			return nil, err
		}
		plan = append(plan, write...)
	}
	return plan, nil
}

// BootTask sets something on a card again at every boot, before the network and opensm start.
type BootTask struct {
	// What and Subject name it, as in "speed" and a port's id.
	What, Subject string
	Card          *probe.Card
	// WaitFor is a shell pattern for a file that has to be there first.
	WaitFor string
	// Script is empty where the task is to be removed.
	Script string
}

func (t BootTask) unit() string {
	return "ibwizard-" + t.What + "-" + strings.NewReplacer(":", "-", "/", "-").Replace(t.Subject) + ".service"
}

// Path is the task's unit file.
func (t BootTask) Path() string { return path.Join(UnitDir, t.unit()) }

func (t BootTask) wantsPath() string {
	return path.Join(UnitDir, "multi-user.target.d", strings.TrimSuffix(t.unit(), "service")+"conf")
}

// Plan writes or removes the task. It is files alone, so that restoring them undoes it.
func (t BootTask) Plan() (exec.Plan, error) {
	host := t.Card.Host
	if t.Script == "" {
		wants, _ := host.PlanRemoval(t.wantsPath())
		unit, err := host.PlanRemoval(t.Path())
		return append(wants, unit...), err
	}
	script := fmt.Sprintf("for i in `seq 60`; do ls %s >/dev/null 2>&1 && break; sleep 1; done; %s", t.WaitFor, t.Script)
	unit := fmt.Sprintf(`[Unit]
Description=Set the %s of %s
DefaultDependencies=no
ConditionPathExists=%s
After=systemd-modules-load.service systemd-udev-trigger.service sys-kernel-config.mount
Before=network-pre.target opensm.service
Wants=network-pre.target

[Service]
Type=oneshot
RemainAfterExit=yes
ExecStart=/bin/sh -ec '%s'
`, t.What, t.Subject, t.Card.Dir(), strings.ReplaceAll(script, "$", "$$"))
	return PlanFiles(host, File{Path: t.Path(), Content: Header + unit},
		File{Path: t.wantsPath(), Content: Header + "[Unit]\nWants=" + t.unit() + "\n"})
}
