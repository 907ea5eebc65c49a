package opensm

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/services"
)

var wantsOpenSM = regexp.MustCompile(`^[^#]*SYSTEMD_WANTS.*opensm`)

// startedByUdev does not count a rule for the system's opensm, which may be left over, for NVIDIA's opensmd.
func startedByUdev(service services.SMService) bool {
	name := strings.TrimSuffix(service.Unit, ".service")
	return slices.ContainsFunc(service.Host.Grep(wantsOpenSM, "/etc/udev/rules.d/*.rules"), func(rule probe.Line) bool {
		return strings.Contains(rule.Text, name)
	})
}

// whyNotAtBoot is empty where opensm will start on the port, and where that cannot be told.
func whyNotAtBoot(port *probe.Port) string {
	host := port.Host()
	service := services.SubnetManager(host)
	if !host.Exists("/run/systemd/system") || !services.UnitExists(host, service.Unit) {
		return ""
	}
	if unit := service.UnitFor(port.GUID); runsUnderOwnUnit(port, unit) {
		return ""
	}
	switch {
	case services.UnitMasked(host, service.Unit):
		return text.F("%s is masked", service.Unit)
	case !service.Ports().Covers(port):
		return text.F("%s does not name %s", service.Config, port.GUID.String())
	case startedByUdev(service):
		return ""
	}
	wantedBy, err := services.UnitProperty(host, service.Unit, "WantedBy")
	targets := steps.Where(strings.Fields(wantedBy), func(unit string) bool { return strings.HasSuffix(unit, ".target") })
	for _, target := range targets {
		// Debian's unit is skipped if it runs before ib_umad has loaded, as it does under multi-user.target.
		if state, _ := services.UnitProperty(host, target, "ActiveState"); state == "active" && (!service.Instances || target != "multi-user.target") {
			return ""
		}
	}
	switch {
	case err != nil:
		return ""
	case len(targets) == 0:
		return text.F("nothing wants %s", service.Unit)
	}
	return text.F("%s is wanted only by %s, which does not start it after the card is ready", service.Unit, text.List(targets))
}

// runsUnderOwnUnit reports an opensm under an enabled unit that the administrator wrote.
func runsUnderOwnUnit(port *probe.Port, usual string) bool {
	_, process := subnet{ports: []*probe.Port{port}}.process()
	if process.Unit == "" || process.Unit == usual || process.Unit == "opensm.service" {
		return false
	}
	enabled, _ := services.UnitEnabled(port.Host(), process.Unit)
	return enabled
}

var (
	bootRule = system.File{Path: "/etc/udev/rules.d/95-opensm.rules", Content: system.Header +
		"# Start opensm when a port appears: its own unit runs too early, or never.\n" +
		`SUBSYSTEM=="infiniband_mad", KERNEL=="issm*", TAG+="systemd", ENV{SYSTEMD_WANTS}+="opensm.service"` + "\n"}
	retry = system.File{Path: path.Join(services.UnitDir, "opensm@.service.d/retry.conf"), IfAbsent: true, Content: system.Header +
		"# For a card that appears late. \"always\", because opensm exits 0 when it cannot bind.\n" +
		"[Service]\nRestart=always\nRestartSec=5\nTimeoutStopSec=5\n"}
)

func (w work) atBoot() (exec.Plan, error) {
	var files []system.File
	if w.Instances {
		files = append(files, retry)
		if !startedByUdev(w.SMService) {
			files = append(files, bootRule)
		}
	}
	plan, err := system.PlanFiles(w.Host, files...)
	if len(plan) > 0 {
		plan = slices.Concat(plan, services.ReloadUdev(), services.ReloadSystemd())
	}
	units := []string{w.Unit}
	for _, port := range slices.Concat(w.start, w.keep) {
		units = append(units, w.UnitFor(port.GUID))
	}
	for _, unit := range slices.Compact(append(units, "opensm@.service")) {
		if services.UnitMasked(w.Host, unit) {
			unmask := services.Systemctl("unmask", unit)
			unmask[0].Saves = []exec.Value{{Subject: unit, Key: services.KeyMasked, Old: "true", New: "false"}}
			plan = append(plan, unmask...)
		}
	}
	return plan, err
}
