package opensm

import (
	"errors"
	"io/fs"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

func (s subnet) judge(env steps.Env, result *steps.Result) {
	first, home := s.stuck(), s.home()
	switch {
	case s.state == probe.Active && (s.Manager != nil || s.owner != nil):
		s.judgeWorking(env, result)
	case s.state == probe.Active && s.Err != nil:
		s.set(result, steps.Unknown, whyUnasked(s.Err))
	case home == nil || s.state == probe.Down:
		result.Find(s.finding(env, unheard, "%s has a physical link, but is %s", first.Label(), s.state).
			Do("A virtual function needs GUIDs, and NVIDIA's subnet manager with virtualization on. On a BlueField, look at the Arm side."))
	case s.hasForeignManager() || s.passedOver():
		result.Find(s.unconfigured(env))
	case home.Host().UmadMissing():
		result.WaitAt(home, steps.Packages, "ib_umad is not loaded")
	default:
		result.Find(s.cause(env, home))
	}
}

// set gives all of the subnet's ports one status.
func (s subnet) set(result *steps.Result, status steps.Status, summary string) {
	for _, port := range s.ports {
		result.SetFor(port, status, "%s", summary)
	}
}

func whyUnasked(err error) string {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return text.T("whether the link has a live subnet manager can be asked only by root")
	case errors.Is(err, exec.ErrUnknown):
		return text.T("whether the link has a live subnet manager could not be asked")
	}
	return text.F("whether the link has a live subnet manager could not be asked (%v)", err)
}

func (s subnet) judgeWorking(env steps.Env, result *steps.Result) {
	var manager string
	if s.owner != nil {
		manager = text.F("opensm on %s", s.owner.Label())
		s.judgeOwn(result)
		s.judgeSettings(result)
		s.judgeGroups(env, result)
	} else {
		manager = s.foreignManager()
		s.set(result, steps.Skipped, text.T("the fabric has its own subnet manager"))
		s.judgeMaster(result)
	}
	for _, port := range s.ports {
		result.Pass(port, steps.RungManager, "%s", manager)
	}
	result.Detail("%s: %s", steps.Labels(s.ports), manager)
	for _, port := range steps.Where(s.ports, func(port *probe.Port) bool { return port.IsSM && s.owner != nil && port != s.owner }) {
		result.Detail("Another opensm stands by on %s.", port.Label())
	}
	if s.wantsSecond(env) || s.missingStandby(env) != nil {
		s.set(result, steps.Todo, text.T("a second subnet manager is to be started"))
	}
}

// judgeOwn is for a subnet manager that works, on a known host.
func (s subnet) judgeOwn(result *steps.Result) {
	owner := s.owner
	s.set(result, steps.OK, text.F("the link is Active, with opensm on %s", owner.Label()))
	if s.unfinished() {
		s.set(result, steps.Todo, text.F("the installation of opensm on %s is unfinished", owner.Host().Label()))
	}
	if reason := whyNotAtBoot(owner); reason != "" {
		result.Find(notAtBoot.OnPort(owner, "opensm runs on %s now, but will not start at boot", owner.Label()).Also(s.ports...).
			Saw("%s", reason).Do("`ibwizard run opensm` makes it start when the port appears."))
	}
	newerThanOpenSM := owner.Rate.Name == "NDR" || owner.Rate.Name == "XDR"
	if newerThanOpenSM && owner.FarEnd().Switch && !owner.Host().OFED().Installed {
		result.Find(tooOld.OnPort(owner, "the system's opensm manages an %s fabric", owner.Rate.Name))
	}
}

func (s subnet) judgeSettings(result *steps.Result) {
	host := s.owner.Host()
	for _, f := range s.fabricFlaws() {
		result.Find(blame(f.kind.OnPort(s.owner, "%s", f.summary).Also(s.ports...), host, []flaw{f}))
	}
	if flaws := s.latentFlaws(); len(flaws) > 0 {
		finding := flawed.OnPort(s.owner, "opensm works now, but will not after its next start: %s", flaws[0].summary)
		result.Find(blame(finding.Also(s.ports...), host, flaws))
	}
}

func (s subnet) wantsSecond(env steps.Env) bool {
	return optionSecond.Get(env) && s.Manager != nil && s.secondHome() != nil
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
	first := s.stuck()
	finding := kind.OnPort(first, format, args...).Also(s.ports...).Wanted("Active, with a subnet manager that answers").
		Saw("%s is %s; the cable is fine (%s)", first.Label(), s.state, env.Map.Describe(first))
	switch {
	case s.Err != nil:
		finding = s.withUnheard(finding.Saw("%s", whyUnasked(s.Err)))
	case s.Manager == nil:
		finding = s.withSearch(finding)
	}
	return finding
}
