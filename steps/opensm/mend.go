package opensm

import (
	"context"
	"slices"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/partitions"
	"ibwizard/steps/system/services"
)

// keyRestart is the journal's key for a running unit that has to start again, to take up the entry's files.
const keyRestart = "restart"

func (s subnet) working() bool { return s.state == probe.Active && s.owner != nil }

// mend plans the edits for an opensm that runs and answers, and the least that makes it take them up.
func (s subnet) mend(env steps.Env, found []steps.Finding) (exec.Plan, error) {
	has := func(kind *steps.Kind) bool {
		return slices.ContainsFunc(found, func(f steps.Finding) bool { return f.Kind == kind })
	}
	if !has(noGroup) && !has(flawed) && !has(stale) && !has(misconfigured) {
		return nil, nil
	}
	host, needs := s.owner.Host(), partitions.Needs(env, s.ports)
	onFabric := steps.Where(s.fabricFlaws(), flaw.mendable)
	plan, err := planFlaws(host, append(s.latentFlaws(), onFabric...))
	if err != nil {
		return nil, err
	}
	var restart []string
	if len(onFabric) > 0 || has(stale) {
		restart = []string{services.SubnetManager(host).ProcessOn(s.owner).Unit}
	}
	var reread exec.Plan
	if file, known := s.partitionFile(); known {
		mended, remakes := file.Mended(needs)
		write, err := mended.Write()
		if err != nil {
			return nil, err
		}
		// An interface that has kept its carrier shows no sign of joining, and a restart makes it join at once.
		keptCarrier := func(need partitions.Need) bool { return !need.LacksCarrier() && file.Refusal(need) != "" }
		if has(noGroup) && (remakes || slices.ContainsFunc(needs, keptCarrier)) {
			restart = append(restart, partitions.Units(host, file.Path)...)
		}
		if plan = append(plan, write...); len(write) > 0 && len(restart) == 0 {
			reread = partitions.Reread(host, file.Path)
		}
	}
	restart = slices.Compact(slices.Sorted(slices.Values(restart)))
	takeUp := slices.Concat(reread, restarting(restart))
	if len(takeUp) == 0 {
		return plan.On(host.Name()), nil
	}
	takeUp[len(takeUp)-1].Until = s.untilJoined(needs)
	if len(onFabric) > 0 {
		takeUp[0].Note = text.T("A link takes a new speed when its cable is next plugged in.")
	}
	if note := restartNote(services.SubnetManager(host), restart, s.ports); note != "" {
		takeUp[0].Note = strings.TrimSpace(note + " " + takeUp[0].Note)
	}
	plan = append(plan, takeUp...)
	for _, unit := range restart {
		plan[0].Saves = append(plan[0].Saves, exec.Value{Subject: unit, Key: keyRestart, New: "true"})
	}
	return plan.On(host.Name()), nil
}

func restarting(units []string) exec.Plan {
	if len(units) == 0 {
		return nil
	}
	return services.Systemctl("restart", units...)
}

func (s subnet) untilJoined(needs []partitions.Need) *exec.Wait {
	return &exec.Wait{For: text.T("the interfaces to join their groups"), Limit: 30 * time.Second, Optional: true, Done: func(context.Context) bool {
		manager := s.owner.Again().Fabric().Manager
		return manager != nil && manager.Master && !slices.ContainsFunc(needs, func(need partitions.Need) bool {
			has, known := need.Port.Host().Again().IPoIBCarrier(need.Name)
			return known && !has
		})
	}}
}

// takeUpAfter is what a running opensm is owed for the files of a plan that was cut off.
func takeUpAfter(host *probe.Host, entry exec.Entry) exec.Plan {
	var units []string
	for _, saved := range entry.Values {
		if saved.Key == keyRestart {
			units = append(units, saved.Subject)
		}
	}
	if len(units) > 0 {
		return restarting(units)
	}
	return partitions.RereadAfter(host, entry)
}
