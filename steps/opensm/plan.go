package opensm

import (
	"cmp"
	"context"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/packages"
	"ibwizard/steps/system/services"
)

const cacheDir = "/var/cache/opensm"

// work is what one host's opensm service has to become.
type work struct {
	services.SMService
	// start are the ports to get a new opensm, and keep those whose opensm only has to last.
	start, keep []*probe.Port
	// misplaced drops the ports that have no link.
	misplaced bool
}

// Plan implements steps.Step.
func (Step) Plan(_ context.Context, env steps.Env, result steps.Result) (exec.Plan, error) {
	var start, keep []*probe.Port
	var mending exec.Plan
	for _, s := range subnetsOf(env) {
		found := steps.Where(result.Findings, func(f steps.Finding) bool { return f.Fixable() && f.Concerns(s.ports[0]) })
		if err := s.checkPlace(env); err != nil {
			return nil, err
		}
		// Subnets can share their files, so each has a plan of its own.
		if s.working() && len(mending) == 0 {
			var err error
			if mending, err = s.mend(env, found); err != nil {
				return nil, err
			}
		}
		standby := s.missingStandby(env)
		if standby != nil && len(mending) == 0 {
			var err error
			if mending, err = s.planPrecedence(standby); err != nil {
				return nil, err
			}
		}
		switch {
		case standby != nil && len(found) == 0:
			start = append(start, standby)
		case s.wantsSecond(env):
			start = append(start, s.secondHome())
		case s.unfinished() && len(found) == 0, slices.ContainsFunc(found, func(f steps.Finding) bool { return f.Kind == notAtBoot }):
			keep = append(keep, s.owner)
		case len(found) == 0 || s.working():
		case s.mayHaveManager() && !optionSecond.Get(env):
			return nil, steps.Refuse("second-sm", "on %s, %s; if you know that it has none, add --second-sm", s.home().Label(), whyUnasked(s.Err))
		default:
			start = append(start, cmp.Or(s.askedHome(env), s.home()))
		}
	}
	if len(mending) > 0 {
		return mending, nil
	}
	var plan exec.Plan
	for _, host := range env.Hosts {
		here := func(port *probe.Port) bool { return port.Host() == host }
		w := work{services.SubnetManager(host), steps.Where(start, here), steps.Where(keep, here), result.Has(wrongPort)}
		tidying := len(staleGUIDs(host)) > 0 && !env.Doctor && w.Instances
		if len(w.start)+len(w.keep) == 0 && !tidying {
			continue
		}
		own, err := w.plan(env)
		if err != nil {
			return nil, err
		}
		plan = append(plan, own.On(host.Name())...)
	}
	return plan, nil
}

// mayHaveManager reports a search that root could not complete. Without root, the plan is refused for that instead.
func (s subnet) mayHaveManager() bool {
	return s.Err != nil && s.owner == nil && s.home().Host().Root()
}

// unfinished reports that the subnet's manager comes from a package whose installation was cut off.
func (s subnet) unfinished() bool {
	return s.owner != nil && packages.Unfinished(s.owner.Host(), packages.OpenSM)
}

// wanted lists the ports to configure. A port whose link has another live manager is never among them unless it runs one now.
func (w work) wanted() []*probe.Port {
	named := w.Ports().GUIDs
	return steps.Where(w.Host.Ports(), func(port *probe.Port) bool {
		switch {
		case slices.Contains(w.start, port) || slices.Contains(w.keep, port):
			return true
		case port.Linked():
			return port.IsSM || (slices.Contains(named, port.GUID) && port.Fabric().Manager == nil && port.Fabric().Err == nil)
		}
		// Under "all ports", one that has had a LID or has an address is in use, and only dark for now.
		inUse := w.Ports().Any && port.IsSM && ((port.LID != 0 && port.LID != 0xffff) || len(port.Addresses()) > 0)
		return port.GUID != 0 && (inUse || (slices.Contains(named, port.GUID) && !w.misplaced))
	})
}

func (w work) plan(env steps.Env) (exec.Plan, error) {
	host, wanted := w.Host, w.wanted()
	if host.Lacks("/run/systemd/system") {
		return nil, steps.Refuse("no-systemd", "%s does not run systemd, so ibwizard cannot manage opensm there; start `opensm -B -g GUID` by hand", host.Label())
	}
	if w.Undecided { // this package starts nothing, and the next plan sees its launcher
		return system.Install(env, host, packages.OpenSM)
	}
	if w.Single && len(wanted) > 1 {
		return nil, steps.Refuse("one-port-only", "the opensm service of %s serves one port, and %s each need one; start the others with `opensm -B -g GUID`",
			host.Label(), steps.Labels(wanted))
	}
	edits, err := w.clearTheWay()
	if err != nil {
		return nil, err
	}
	// The ports are named before the package is installed: Debian's starts at once, and by default on every port.
	config, err := w.PlanPorts(w.inOrder(wanted))
	if err != nil {
		return nil, err
	}
	if len(config) > 0 && writes(edits, w.Config) {
		return edits, nil // the next plan names the ports, in the file as it is then
	}
	plan := slices.Concat(edits, w.stopOthers(wanted), config)
	if len(w.start)+len(w.keep) == 0 {
		return plan, nil
	}
	plan = append(plan, w.rereadUnits()...)
	if host.Lacks(cacheDir) { // two instances can race to make it
		plan = append(plan, exec.Do(text.T("make opensm's cache folder"), "mkdir", "-p", cacheDir)...)
	}
	boot, err := w.atBoot()
	if err != nil {
		return nil, err
	}
	plan = append(plan, boot...)
	installing := !host.Has("opensm")
	if installing || packages.Unfinished(host, packages.OpenSM) {
		install, err := system.Install(env, host, packages.OpenSM)
		if err != nil {
			return nil, err
		}
		install[len(install)-1].Saves = w.startedUnits()
		plan = append(plan, install...)
	}
	if !w.Instances {
		enable, err := services.StartAtBoot(host, w.Unit)
		if err != nil {
			return nil, err
		}
		plan = append(plan, enable...)
	}
	return append(plan, w.starting(installing)...), nil
}

// inOrder puts new ports last for a launcher. It numbers the subnets by their place in the list, and a port's GIDs hold that number.
func (w work) inOrder(ports []*probe.Port) []probe.GUID {
	named := w.Ports().GUIDs
	place := func(port *probe.Port) int {
		switch i := slices.Index(named, port.GUID); {
		case w.Instances:
			return 0
		case i >= 0:
			return i
		case port.IsSM:
			return len(named)
		}
		return len(named) + 1
	}
	var guids []probe.GUID
	for _, port := range slices.SortedStableFunc(slices.Values(ports), func(a, b *probe.Port) int { return place(a) - place(b) }) {
		guids = append(guids, port.GUID)
	}
	return guids
}

// clearTheWay mends what would make a start fail.
func (w work) clearTheWay() (exec.Plan, error) {
	var flaws []flaw
	for _, port := range w.start {
		flaws = append(flaws, obstacles(port)...)
	}
	return planFlaws(w.Host, flaws)
}

func writes(plan exec.Plan, file string) bool {
	return slices.ContainsFunc(plan, func(change exec.Change) bool {
		write, isWrite := change.Op.(exec.WriteFile)
		return isWrite && write.Path == file
	})
}

// rereadUnits is for a unit that a person has edited: systemd would start it as it was.
func (w work) rereadUnits() exec.Plan {
	for _, port := range w.start {
		if needed, _ := services.UnitProperty(w.Host, w.UnitFor(port.GUID), "NeedDaemonReload"); needed == "yes" {
			return services.ReloadSystemd()
		}
	}
	return nil
}
