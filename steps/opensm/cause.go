package opensm

import (
	"slices"
	"strconv"

	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/packages"
	"ibwizard/steps/system/services"
)

// cause tells apart the ways in which a link can be without its opensm.
func (s subnet) cause(env steps.Env, home *probe.Port) steps.Finding {
	host, first := home.Host(), s.stuck()
	service, log := services.SubnetManager(host), logOf(home)
	processes, processErr := host.OpenSMs()
	served, process := s.process()
	flaws := obstacles(home)
	found := func(kind *steps.Kind, format string, args ...any) steps.Finding {
		return s.finding(env, kind, format, args...).Do("`ibwizard doctor --fix` runs opensm on %s, now and at boot.", home.Label())
	}

	switch {
	case processErr != nil:
		return s.finding(env, unheard, "%s is stuck in %s: no subnet manager has configured it", first.Label(), s.state).
			Do("A copy of its files does not show why. Run `sudo ibwizard doctor` on the host that has this port.")
	case len(flaws) > 0 && !s.silentElsewhere():
		return blame(found(flaws[0].kind, "%s has no subnet manager: %s", first.Label(), flaws[0].summary), host, flaws)
	case served != nil && outdated(served, process, log):
		return found(stale, "opensm on %s does nothing, as it was told when it started; its files no longer say so", served.Label()).
			Saw("%s", services.CommandLine(process))
	case served != nil:
		finding := found(failing, "opensm runs on %s, but does not bring the link up", served.Label()).Saw("%s", services.CommandLine(process))
		for _, f := range startFlaws(served, service.Running(process)) {
			finding = finding.Saw("%s", f.summary)
		}
		return withLog(finding, log)
	case s.silentElsewhere():
		return s.finding(env, unheard, "the subnet manager at %s does not answer", s.Silent[0]).Saw("its port is marked as having one")
	case restartsInVain(host, service.UnitFor(home.GUID)):
		unit := service.UnitFor(home.GUID)
		return withLog(found(failing, "%s has no subnet manager: systemd keeps starting opensm, and it keeps failing", first.Label()), log).
			As(steps.Error, steps.Blocked).Do("One more start cannot help. `journalctl -u %s -n 30` on %s shows what it printed.", unit, host.Label())
	case s.state == probe.Active:
		return found(gone, "%s is still Active, but its subnet manager is gone", first.Label())
	case !host.Has("opensm"):
		finding := found(notInstalled, "%s is stuck in %s: nothing on its link runs a subnet manager, and opensm is not installed", first.Label(), s.state)
		if packages.For(host, packages.OpenSM) == "" {
			return finding.As(steps.Error, steps.Blocked).Do("%s", packages.WhyNone(host))
		}
		return finding
	case services.UnitMasked(host, service.Unit):
		return found(stopped, "%s is stuck in %s: opensm is masked", first.Label(), s.state).Saw("%s is a link to /dev/null", service.Unit)
	case runsElsewhere(service, processes, home):
		return elsewhere(found(wrongPort, "%s is stuck in %s: opensm is set up for another port", first.Label(), s.state), service, processes).
			Wanted("an opensm on %s (%s)", home.Label(), home.GUID)
	case log.Error != "" && log.Exited && services.UnitActive(host, service.Unit):
		return withLog(found(failing, "%s is stuck in %s: opensm starts, and exits", first.Label(), s.state), log)
	}
	finding := found(stopped, "%s is stuck in %s: opensm is installed, but not running", first.Label(), s.state)
	if line := service.Ports().Line; line.Text != "" {
		finding = finding.Saw("%s", line)
	}
	return finding
}

// outdated reports a unit's opensm that was started inactive. Its files have been ruled out before.
func outdated(port *probe.Port, process probe.OpenSM, log probe.OpenSMLog) bool {
	told := services.SubnetManager(port.Host()).Running(process).Setting("sm_inactive").Value == "TRUE"
	return process.Unit != "" && (told || log.Inactive)
}

// restartsInVain goes by the exit code, which is 0 where opensm only lacks its port: that may pass by itself.
func restartsInVain(host *probe.Host, unit string) bool {
	const enough = 3
	property := func(name string) string {
		value, _ := services.UnitProperty(host, unit, name)
		return value
	}
	if services.NeverStarted(host, unit) || !services.UnitExists(host, services.SubnetManager(host).Unit) || property("SubState") != "auto-restart" {
		return false
	}
	restarts, _ := strconv.Atoi(property("NRestarts"))
	return restarts >= enough && property("Result") == "exit-code"
}

// silentElsewhere reports a port that is marked as having a manager, gives no answer, and is on no known host.
func (s subnet) silentElsewhere() bool {
	return len(s.Silent) > 0 && !slices.ContainsFunc(s.ports, func(port *probe.Port) bool { return slices.Contains(s.Silent, port.GUID) })
}

// runsElsewhere reports an opensm that is set to other ports than home, or runs on them alone.
func runsElsewhere(service services.SMService, processes []probe.OpenSM, home *probe.Port) bool {
	setting := service.Ports()
	namesOthers := len(setting.GUIDs) > 0 && !setting.Covers(home)
	hasOwnInstance := service.Instances && services.UnitActive(service.Host, service.UnitFor(home.GUID))
	return namesOthers || (len(processes) > 0 && !hasOwnInstance)
}

func withLog(finding steps.Finding, log probe.OpenSMLog) steps.Finding {
	if log.Error == "" {
		return finding
	}
	return finding.Saw("its log: %s", log.Error)
}

func elsewhere(finding steps.Finding, service services.SMService, processes []probe.OpenSM) steps.Finding {
	if line := service.Ports().Line; line.Text != "" {
		finding = finding.Saw("%s", line)
	}
	for _, guid := range staleGUIDs(service.Host) {
		finding = finding.Saw("%s is no InfiniBand port of this host", guid)
	}
	for _, process := range processes {
		if port := service.PortOf(process); port != nil {
			finding = finding.Saw("opensm runs on %s, which is %s", port.Label(), steps.PortState(port))
		}
	}
	return finding
}
