package opensm

import (
	"errors"
	"io/fs"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/packages"
	"ibwizard/steps/system/services"
)

func (s subnet) judge(env steps.Env, result *steps.Result) {
	first, home := s.ports[0], s.home()
	switch {
	case s.state == probe.Active && (s.Manager != nil || s.owner != nil):
		s.judgeWorking(env, result)
	case s.state == probe.Active && s.Err != nil:
		if result.Status == steps.Skipped {
			result.Set(steps.Unknown, "the link is Active; whether its subnet manager lives %s", whyUnasked(s.Err))
		}
	case home == nil || s.state == probe.Down:
		result.Find(s.finding(env, unheard, "%s has a physical link, but is %s", first.Label(), s.state).
			Do("A virtual function needs GUIDs, and NVIDIA's subnet manager with virtualization on. On a BlueField, look at the Arm side."))
	case s.Manager != nil && s.owner == nil:
		result.Find(s.finding(env, unheard, "the subnet manager at %s answers, but has not brought %s up", s.Manager.GUID, first.Label()))
	case home.Host().UmadMissing():
		result.WaitFor(steps.Packages, "ib_umad is not loaded")
	default:
		result.Find(s.cause(env, home))
	}
}

func whyUnasked(err error) string {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return "can be asked only by root"
	case errors.Is(err, exec.ErrUnknown):
		return "could not be asked"
	}
	return text.F("could not be asked (%s)", err.Error())
}

func (s subnet) judgeWorking(env steps.Env, result *steps.Result) {
	content := "the fabric has its own"
	if s.owner != nil {
		content = text.F("opensm on %s", s.owner.Label())
		result.Set(steps.OK, "the link is Active, with %s", content)
		if reason := whyNotAtBoot(s.owner); reason != "" {
			result.Find(notAtBoot.OnPort(s.owner, "opensm runs on %s now, but will not start at boot", s.owner.Label()).Also(s.ports...).
				Saw("%s", reason).Do("`ibwizard run opensm` makes it start when the port appears."))
		}
		if rate := s.owner.Rate.Name; (rate == "NDR" || rate == "XDR") && s.owner.FarEnd().Switch && !s.owner.Host().OFED().Installed {
			result.Find(tooOld.OnPort(s.owner, "the system's opensm manages an %s fabric", rate))
		}
	} else {
		content += text.F(", at %s with priority %d", s.Manager.GUID, s.Manager.Priority)
		if result.Status == steps.Skipped {
			result.Set(steps.Skipped, "the fabric has its own subnet manager")
		}
	}
	for _, port := range s.ports {
		result.Pass(port, steps.RungManager, "%s", content)
	}
	result.Detail("%s: %s", steps.Labels(s.ports), content)
	if s.wantsSecond(env) {
		result.Set(steps.Todo, "a second subnet manager is to be started")
	}
}

func (s subnet) wantsSecond(env steps.Env) bool {
	return env.Answers.Is(optionSecond) && s.Manager != nil && s.secondHome() != nil
}

// secondHome is this host's port, unless this host runs an opensm on the subnet already.
func (s subnet) secondHome() *probe.Port {
	local := steps.Where(s.ports, func(port *probe.Port) bool { return port.ID.Host == "" && !port.Card.Model.Virtual })
	if len(local) == 0 || slices.ContainsFunc(local, func(port *probe.Port) bool { return port.IsSM }) {
		return nil
	}
	return local[0]
}

func (s subnet) finding(env steps.Env, kind *steps.Kind, format string, args ...any) steps.Finding {
	first := s.ports[0]
	finding := kind.OnPort(first, format, args...).Also(s.ports...).Wanted("Active, with a subnet manager that answers").
		Saw("%s is %s; the cable is fine (%s)", first.Label(), s.state, env.Cable(first))
	switch {
	case s.Err != nil:
		finding = finding.Saw("whether a subnet manager runs elsewhere %s", whyUnasked(s.Err))
	case s.Manager == nil:
		finding = finding.Saw("no subnet manager answers on the link")
	}
	return finding
}

// cause tells apart the ways in which a link can be without its opensm.
func (s subnet) cause(env steps.Env, home *probe.Port) steps.Finding {
	host, first := home.Host(), s.ports[0]
	service, log := services.SubnetManager(host), host.OpenSMLog(home.GUID)
	setting := service.Ports()
	processes, processErr := host.OpenSMs()
	stuck := text.F("%s is stuck in %s", first.Label(), string(s.state))
	served, process := s.process()
	found := func(kind *steps.Kind, format string, args ...any) steps.Finding {
		return s.finding(env, kind, format, args...).Do("`ibwizard doctor --fix` runs opensm on %s, now and at boot.", home.Label())
	}

	switch {
	case processErr != nil:
		return s.finding(env, unheard, "%s: no subnet manager has configured it", stuck).Do("Run `ibwizard doctor` on that host.")
	case served != nil:
		return withLog(found(failing, "opensm runs on %s, but does not bring the link up", served.Label()).Saw("process %d", process.PID), log)
	case len(s.Silent) > 0 && !slices.ContainsFunc(s.ports, func(port *probe.Port) bool { return slices.Contains(s.Silent, port.GUID) }):
		return s.finding(env, unheard, "the subnet manager at %s does not answer", s.Silent[0]).Saw("its port is marked as having one")
	case s.state == probe.Active:
		return found(gone, "%s is still Active, but its subnet manager is gone", first.Label())
	case !host.Has("opensm"):
		finding := found(notInstalled, "%s: nothing on its link runs a subnet manager, and opensm is not installed", stuck)
		if packages.For(host, packages.OpenSM) == "" {
			return finding.As(steps.Error, steps.Blocked).Do("%s", packages.WhyNone(host))
		}
		return finding
	case services.UnitMasked(host, service.Unit):
		return found(stopped, "%s: opensm is masked", stuck).Saw("%s is a link to /dev/null", service.Unit)
	case (len(setting.GUIDs) > 0 && !setting.Covers(home)) || (len(processes) > 0 && !services.UnitActive(host, service.UnitFor(home.GUID))) ||
		(len(processes) > 0 && !service.Instances):
		return elsewhere(found(wrongPort, "%s: opensm is set up for another port", stuck), service, processes).
			Wanted("an opensm on %s (%s)", home.Label(), home.GUID)
	case log.Error != "" && log.Exited && services.UnitActive(host, service.Unit):
		return withLog(found(failing, "%s: opensm starts, and exits", stuck), log)
	}
	finding := found(stopped, "%s: opensm is installed, but not running", stuck)
	if setting.Line.Text != "" {
		finding = finding.Saw("%s", setting.Line)
	}
	return finding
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
