package opensm

import (
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/partitions"
	"ibwizard/steps/system/services"
)

// partitionFile is that of the subnet's master, where that is an opensm on a known host.
func (s subnet) partitionFile() (partitions.File, bool) {
	if s.owner == nil || s.state != probe.Active {
		return partitions.File{}, false
	}
	master := (s.Manager != nil && s.Manager.Master) || (s.Manager == nil && s.owner.LID == s.owner.SMLID)
	file, known := partitions.Of(s.owner)
	return file, known && master
}

// judgeGroups sees that each IPoIB interface has a broadcast group that it can join.
func (s subnet) judgeGroups(env steps.Env, result *steps.Result) {
	file, known := s.partitionFile()
	if !known {
		return
	}
	needs := partitions.Needs(env, s.ports)
	fault, faulty := file.GroupFault(needs)
	switch {
	case faulty:
		result.Find(s.groupFinding(file, fault, needs))
	case file.Broken.Number != 0:
		result.Find(s.syntaxFinding(file, needs))
	case file.Edited():
		s.judgeOldGroups(file, needs, result)
	}
}

func (s subnet) groupFinding(file partitions.File, fault partitions.Fault, needs []partitions.Need) steps.Finding {
	host, refusal := s.owner.Host(), file.Refusal(fault.Need)
	finding := noGroup.OnPort(s.owner, "%s", fault.Summary)
	if harmlessForNow(file, fault) {
		finding = flawed.OnPort(s.owner, "IPoIB will fail once opensm starts again: %s", fault.Summary).
			Saw("the file was changed after opensm had started")
	}
	finding = finding.Also(s.ports...).Wanted("%s", fault.Wanted)
	if fault.Line.Number != 0 {
		finding = finding.Saw("%s", services.Quoted(fault.Line))
	}
	if fault.LacksCarrier() {
		finding = finding.Saw("%s has no carrier", fault.Name)
	}
	if refusal != "" {
		finding = finding.Saw("%s", refusal)
	}
	if _, remakes := file.Mended(needs); remakes && file.Process.Unit == "" && finding.Kind == noGroup {
		return finding.As(steps.Error, steps.Blocked).Saw("%s", services.CommandLine(file.Process)).
			Do("Edit line %d of %s on %s. Then end process %d and start opensm as before: it was started by hand, and a reload keeps the group.",
				fault.Line.Number, file.Path, host.Label(), file.Process.PID)
	}
	return finding.Do("`ibwizard doctor --fix` edits %s on %s, and has opensm take it up.", file.Path, host.Label())
}

// harmlessForNow reports a fault that is newer than opensm, which still has the group that it made before.
func harmlessForNow(file partitions.File, fault partitions.Fault) bool {
	return file.Edited() && !fault.LacksCarrier() && file.Refusal(fault.Need) == ""
}

// syntaxFinding is an error only where a partition is needed: opensm falls back on a default one that works.
func (s subnet) syntaxFinding(file partitions.File, needs []partitions.Need) steps.Finding {
	kind, host := flawed, s.owner.Host()
	if slices.ContainsFunc(needs, func(need partitions.Need) bool { return need.Key != probe.DefaultPartition }) {
		kind = noGroup
	}
	finding := kind.OnPort(s.owner, "opensm cannot read line %d of %s, and so passes over the whole file", file.Broken.Number, file.Path).
		Also(s.ports...).Saw("%s", services.Quoted(file.Broken)).Wanted("rules such as `Default=0x7fff,ipoib : ALL=full ;`")
	if _, repairable := file.Repaired(); repairable {
		return finding.Do("`ibwizard doctor --fix` edits %s on %s, and has opensm take it up.", file.Path, host.Label())
	}
	status := steps.Blocked
	if kind == flawed {
		status = steps.Warn
	}
	return finding.As(kind.Severity, status).Do("Correct that line on %s, then run `kill -HUP %d` there.", host.Label(), file.Process.PID)
}

// judgeOldGroups is for a file that is right by now. A port that is out of its partition is the ip step's matter.
func (s subnet) judgeOldGroups(file partitions.File, needs []partitions.Need, result *steps.Result) {
	for _, need := range needs {
		member := slices.ContainsFunc(need.Port.PKeys(), func(key uint16) bool { return key&probe.DefaultPartition == need.Key })
		if !member || !file.Admits(need) {
			continue
		}
		refusal := file.Refusal(need)
		keptOldCarrier := refusal != "" && !need.LacksCarrier()
		if !keptOldCarrier && !slices.Contains(partitions.Unjoined(need.Port, s.owner), need.IPoIB) {
			continue
		}
		finding := stale.OnPort(s.owner, "%s cannot join its IPoIB group: opensm still goes by an earlier %s", need.Name, file.Path).
			Also(s.ports...).Saw("the file was changed after opensm had started").Wanted("an opensm that has started since")
		if refusal != "" {
			finding = finding.Saw("%s", refusal)
		}
		if file.Process.Unit == "" {
			finding = finding.As(steps.Error, steps.Blocked).Saw("%s", services.CommandLine(file.Process)).
				Do("End process %d on %s and start opensm as before: it was started by hand.", file.Process.PID, s.owner.Host().Label())
		} else {
			finding = finding.Do("`ibwizard doctor --fix` restarts %s on %s.", file.Process.Unit, s.owner.Host().Label())
		}
		result.Find(finding)
		return
	}
}
