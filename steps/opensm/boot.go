package opensm

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

var wantsOpenSM = regexp.MustCompile(`^[^#]*SYSTEMD_WANTS.*opensm`)

func startedByUdev(host *probe.Host) bool {
	return len(host.Grep(wantsOpenSM, "/etc/udev/rules.d/*.rules")) > 0
}

// whyNotAtBoot is empty where opensm will start on the port, and where that cannot be told.
func whyNotAtBoot(port *probe.Port) string {
	host := port.Host()
	service := system.SubnetManager(host)
	if !host.Exists("/run/systemd/system") || !system.UnitExists(host, service.Unit) {
		return ""
	}
	if unit := service.UnitFor(port.GUID); runsUnderOwnUnit(port, unit) {
		return ""
	}
	switch {
	case system.UnitMasked(host, service.Unit):
		return service.Unit + " is masked"
	case !service.Ports().Covers(port):
		return service.Config + " does not name " + port.GUID.String()
	case startedByUdev(host):
		return ""
	}
	wantedBy, err := system.UnitProperty(host, service.Unit, "WantedBy")
	targets := steps.Where(strings.Fields(wantedBy), func(unit string) bool { return strings.HasSuffix(unit, ".target") })
	for _, target := range targets {
		// Debian's unit is skipped if it runs before ib_umad has loaded, as it does under multi-user.target.
		if state, _ := system.UnitProperty(host, target, "ActiveState"); state == "active" && (!service.Instances || target != "multi-user.target") {
			return ""
		}
	}
	switch {
	case err != nil:
		return ""
	case len(targets) == 0:
		return "nothing wants " + service.Unit
	}
	return service.Unit + " is wanted only by " + steps.List(targets) + ", which does not start it after the card is ready"
}

// runsUnderOwnUnit reports an opensm under an enabled unit that the administrator wrote.
func runsUnderOwnUnit(port *probe.Port, usual string) bool {
	_, process := subnet{ports: []*probe.Port{port}}.process()
	if process.Unit == "" || process.Unit == usual || process.Unit == "opensm.service" {
		return false
	}
	enabled, _ := system.UnitEnabled(port.Host(), process.Unit)
	return enabled
}

var (
	bootRule = system.File{Path: "/etc/udev/rules.d/95-opensm.rules", Content: system.Header +
		"# Start opensm when a port appears: its own unit runs too early, or never.\n" +
		`SUBSYSTEM=="infiniband_mad", KERNEL=="issm*", TAG+="systemd", ENV{SYSTEMD_WANTS}+="opensm.service"` + "\n"}
	retry = system.File{Path: path.Join(system.UnitDir, "opensm@.service.d/retry.conf"), IfAbsent: true, Content: system.Header +
		"# For a card that appears late. \"always\", because opensm exits 0 when it cannot bind.\n" +
		"[Service]\nRestart=always\nRestartSec=5\nTimeoutStopSec=5\n"}
)

func (w work) atBoot() (exec.Plan, error) {
	var files []system.File
	if w.Instances {
		files = append(files, retry)
		if !startedByUdev(w.Host) {
			files = append(files, bootRule)
		}
	}
	plan, err := system.PlanFiles(w.Host, files...)
	if len(plan) > 0 {
		plan = slices.Concat(plan, system.ReloadUdev(), system.ReloadSystemd())
	}
	units := []string{w.Unit}
	for _, port := range slices.Concat(w.start, w.keep) {
		units = append(units, w.UnitFor(port.GUID))
	}
	for _, unit := range slices.Compact(append(units, "opensm@.service")) {
		if system.UnitMasked(w.Host, unit) {
			unmask := system.Systemctl("unmask", unit)
			unmask[0].Saves = []exec.Value{{Subject: unit, Key: system.KeyMasked, Old: "true", New: "false"}}
			plan = append(plan, unmask...)
		}
	}
	return plan, err
}
