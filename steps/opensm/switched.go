package opensm

import (
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/fabric/chart"
	"ibwizard/steps"
)

var (
	switchesSeen = text.Plural("no subnet manager answers on the switch or behind it",
		"no subnet manager answers on any of the %d switches or behind them")
	nodesUnheard = text.Plural("%d node does not answer; a management key may protect it, and it may run the manager",
		"%d nodes do not answer; a management key may protect them, and one may run the manager")
)

func (s subnet) behindSwitch() bool { return s.stuck().FarEnd().Switch }

// passedOver reports a manager that works for the rest of a switched fabric. A restart would disturb them all, for one port.
func (s subnet) passedOver() bool {
	return s.behindSwitch() && s.Manager != nil && s.Manager.Master && s.owner != nil && s.owner.State == probe.Active &&
		s.stuck() != s.owner
}

// foreignManager describes a manager that runs on no known host.
func (s subnet) foreignManager() string {
	switch manager := s.Manager; {
	case s.Home.Switch:
		return text.F("the managed switch %q runs one, at %s with priority %d", s.Home.Description, manager.GUID, manager.Priority)
	case s.Home.Description != "":
		return text.F("the fabric has its own, on %q at %s with priority %d", s.Home.Description, manager.GUID, manager.Priority)
	default:
		return text.F("the fabric has its own, at %s with priority %d", manager.GUID, manager.Priority)
	}
}

// unconfigured is for a port that stays down though a manager answers. A second one would not help, and could take the fabric over.
func (s subnet) unconfigured(env steps.Env) steps.Finding {
	port, manager, place := s.stuck(), s.Manager, s.Home.Label()
	if !s.behindSwitch() {
		return s.finding(env, unheard, "the subnet manager at %s answers, but has not brought %s up", manager.GUID, port.Label())
	}
	if !manager.Master {
		return s.withUnheard(s.finding(env, unheard, "%s is stuck in %s: the subnet manager on %s is no master, and no master answers",
			port.Label(), s.state, place)).
			Do("Only a master configures ports. If this one has not taken over in a minute, read its log on %s.", place)
	}
	finding := s.finding(env, unheard, "the subnet manager on %s answers, but has not brought %s up", place, port.Label()).
		Saw("it is the master, with priority %d", manager.Priority)
	if s.owner != nil {
		finding = withLog(finding, logOf(s.owner))
	}
	return finding.Do("Look for %s in the manager's log on %s. `ibwizard fabric` shows whether other ports wait too.", port.GUID, place)
}

// judgeMaster goes by a search that saw the whole fabric. After a wait, the standby may have taken over since.
func (s subnet) judgeMaster(result *steps.Result) {
	if s.Seen == nil || s.Manager.Master || s.Unanswered > 0 || s.Seen.Subnets[0].Cut != nil || s.reread != nil {
		return
	}
	port := s.ports[0]
	result.Find(noMaster.OnPort(port, "%s is Active, but the subnet manager on %s is no master, and no master answers",
		port.Label(), s.Home.Label()).Also(s.ports...).Wanted("one master"))
}

// withSearch tells how far the search for a manager went.
func (s subnet) withSearch(finding steps.Finding) steps.Finding {
	if s.Seen == nil {
		return finding.Saw("no subnet manager answers on the link")
	}
	finding = finding.Saw("%s", switchesSeen.F(s.Seen.Count(chart.Switch)))
	if s.CouldManage {
		return finding.Saw("the nearest switch is a managed one, and its own subnet manager is off; that would serve too")
	}
	return finding
}

func (s subnet) withUnheard(finding steps.Finding) steps.Finding {
	if s.Unanswered == 0 {
		return finding
	}
	return finding.Saw("%s", nodesUnheard.F(s.Unanswered))
}
