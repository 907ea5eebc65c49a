package services

import (
	"fmt"
	"path"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/configfile"
)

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
	wants := configfile.File{Path: t.wantsPath(), Content: configfile.Header + "[Unit]\nWants=" + t.unit() + "\n"}
	if t.Script == "" {
		plan, err := configfile.PlanRemoval(host, wants)
		if err != nil {
			return nil, err
		}
		unit, err := configfile.PlanRemoval(host, configfile.File{Path: t.Path()})
		if steps.Refused(err) {
			return plan, nil // a unit that may hold a person's lines stays, and nothing starts it any more
		}
		return append(plan, unit...), err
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
	// The unit goes last, since a later run takes it for the whole task.
	return configfile.Plan(host, wants, configfile.File{Path: t.Path(), Content: configfile.Header + unit})
}
