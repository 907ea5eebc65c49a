package opensm

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/services"
)

// The places for the subnet manager of two hosts.
const (
	onThisHost = "this"
	onPeer     = "peer"
	onBoth     = "both"
)

var optionPlace = steps.Declare(steps.Option{
	Name: "sm-on", Argument: "this|peer|both", Values: []string{onThisHost, onPeer, onBoth},
	Help: "the host that runs opensm; with both, the second is a standby of lower priority",
}, steps.OneOf(map[string][]string{onThisHost: {"here", "local"}, onPeer: {"other", "remote"}, onBoth: nil}))

// Validate implements steps.Validator.
func (Step) Validate(env steps.Env) error {
	if place := optionPlace.Get(env); len(env.Hosts) == 1 && (place == onPeer || place == onBoth) {
		return steps.BadInput("--sm-on %s needs the other host; name it with --peer", place)
	}
	return nil
}

// Ask implements steps.Step.
func (Step) Ask(env steps.Env, result steps.Result) *steps.Question {
	if !env.Requested || optionPlace.Asked(env) || optionSecond.Get(env) || len(env.Hosts) < 2 || result.Status == steps.Blocked {
		return nil
	}
	for _, s := range subnetsOf(env) {
		here, there := s.ableOn(env.Hosts[0]), s.ableOn(env.Hosts[1])
		if here == nil || there == nil || s.hasForeignManager() || (here.IsSM && there.IsSM) {
			continue
		}
		both := steps.Choice{Value: onBoth, Label: text.T("On both: the second stands by, and takes over if the first is off")}
		question := &steps.Question{
			Option: optionPlace.Name, OnlyInPerson: true, Title: text.T("Where should the subnet manager run?"),
			Help: text.T("A link comes up only while one runs, so choose a host that is always on."), Default: []string{onThisHost},
			Choices: []steps.Choice{
				{Value: onThisHost, Label: text.F("On %s, this host", env.Hosts[0].Hostname())},
				{Value: onPeer, Label: text.F("On %s", env.Hosts[1].Label())}, both,
			},
		}
		if running, _ := s.process(); running != nil {
			question.Choices, question.Default = []steps.Choice{{Label: text.F("On %s alone, as it is now", running.Host().Label())}, both}, nil
		} else if s.home() == there {
			question.Default = []string{onPeer}
		}
		return question
	}
	return nil
}

func (s subnet) hasForeignManager() bool { return s.Manager != nil && s.owner == nil }

// ableOn finds a host's port that can run the subnet's manager, and first one that does.
func (s subnet) ableOn(host *probe.Host) *probe.Port {
	able := steps.Where(s.ports, func(port *probe.Port) bool { return port.Host() == host && !port.Card.Model.Virtual })
	if running := steps.First(able, func(port *probe.Port) bool { return port.IsSM }); running != nil || len(able) == 0 {
		return running
	}
	return able[0]
}

// askedHome is the port on the one host that the user has named. It is nil for none, or both.
func (s subnet) askedHome(env steps.Env) *probe.Port {
	switch place := optionPlace.Get(env); {
	case place == onThisHost:
		return s.ableOn(env.Hosts[0])
	case place == onPeer && len(env.Hosts) > 1:
		return s.ableOn(env.Hosts[1])
	}
	return nil
}

// checkPlace refuses to move a manager, which would leave the link without one on the way.
func (s subnet) checkPlace(env steps.Env) error {
	running, _ := s.process()
	if asked := s.askedHome(env); asked != nil && running != nil && !asked.IsSM && asked.Host() != running.Host() {
		return steps.BadInput("opensm runs on %s already; --sm-on both adds a standby, or take it away first with `%s`",
			running.Host().Label(), env.Command("undo", "opensm"))
	}
	return nil
}

// missingStandby is the other host's port, where both are to run a manager and only one does.
func (s subnet) missingStandby(env steps.Env) *probe.Port {
	if optionPlace.Get(env) != onBoth || !s.working() {
		return nil
	}
	for _, host := range env.Hosts {
		if port := s.ableOn(host); host != s.owner.Host() && port != nil && !port.IsSM {
			return port
		}
	}
	return nil
}

var priorityLine = regexp.MustCompile(`^\s*sm_priority\s`)

// priority is what a port's opensm starts with; 0 by default. Its line is the last in opensm.conf, which an option beats.
type priority struct {
	value    int
	file     string
	line     probe.Line
	byOption bool
}

func priorityOf(port *probe.Port) priority {
	setup := services.SubnetManager(port.Host()).AtNextStart(port)
	written := setup.Setting("priority").Value
	p := priority{file: setup.ConfigFile, byOption: written != ""}
	for _, line := range port.Host().Grep(priorityLine, p.file) {
		p.line = line
	}
	value, _ := strconv.ParseInt(cmp.Or(written, probe.ParseOpenSMConfigLine(p.line.Text).Value), 0, 0)
	p.value = int(value)
	return p
}

// planPrecedence raises the running manager above a standby to come. There is no priority below opensm's default.
func (s subnet) planPrecedence(standby *probe.Port) (exec.Plan, error) {
	const highest = 15
	host := s.owner.Host()
	own, theirs := priorityOf(s.owner), priorityOf(standby).value
	unit := services.SubnetManager(host).ProcessOn(s.owner).Unit
	switch {
	case own.value > theirs:
		return nil, nil
	case theirs >= highest || unit == "" || own.byOption:
		return nil, steps.Refuse(configfile.EditedByHand, "the opensm on %s needs a priority above the %d of %s, and ibwizard cannot "+
			"set it where that opensm is started; change -p or sm_priority by hand", host.Label(), theirs, standby.Host().Label())
	}
	content, _ := host.Text(own.file) // most hosts have none
	line := fmt.Sprintf("sm_priority %d", theirs+1)
	plan, err := host.PlanFile(own.file, configfile.ReplaceLine(content, own.line.Number, line), 0o644)
	if err != nil {
		return nil, err
	}
	restart := restarting([]string{unit})
	restart[0].Until = &exec.Wait{For: text.T("the subnet manager"), Limit: 45 * time.Second, Done: func(context.Context) bool {
		manager := s.owner.Again().Fabric().Manager
		return manager != nil && manager.Master
	}}
	plan = slices.Concat(plan, restart)
	plan[0].Saves = []exec.Value{{Subject: unit, Key: keyRestart, New: "true"}}
	plan[0].Note = text.F("Every opensm of %s gets priority %d, and would take over from a switch's own manager of a lower one.",
		host.Label(), theirs+1)
	return plan.On(host.Name()), nil
}
