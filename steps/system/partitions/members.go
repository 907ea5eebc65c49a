package partitions

import (
	"fmt"
	"slices"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/services"
)

// Admits reports that the file lets a port into its partition, and lets it talk to the other end of its cable.
func (f File) Admits(need Need) bool {
	own, member := f.Membership(need.Key, need.Port.GUID, f.Manager.GUID)
	far, farIsMember := f.Membership(need.Key, need.Far, f.Manager.GUID)
	bothLimited := need.Far != 0 && farIsMember && !own.Full && !far.Full
	return member && !bothLimited
}

// WhyOut is the evidence for a port that is out of its partition, or only a limited member.
func (f File) WhyOut(need Need) string {
	entry, _ := f.Membership(need.Key, need.Port.GUID, f.Manager.GUID)
	switch rules := f.For(need.Key); {
	case f.Admits(need):
		return text.F("%s admits the port, but opensm has not taken that up", f.Path)
	case f.Broken.Number != 0:
		return text.F("opensm cannot read this line, and so passes over the whole file: %s", services.Quoted(f.Broken))
	case entry.Line.Number != 0:
		return services.Quoted(entry.Line)
	case len(rules) > 0:
		return text.F("this rule does not name %s: %s", need.Port.GUID, services.Quoted(rules[0].Line))
	}
	return text.F("%s has no rule for partition 0x%04x", f.Path, need.Key)
}

// Admitting adds a rule for each partition that keeps a port out. Where a person has chosen the members, it adds only these ports.
func (f File) Admitting(needs []Need) File {
	for _, need := range needs {
		if f.Admits(need) {
			continue
		}
		if len(f.Rules) == 0 {
			// Once there is a rule, the default partition has only what the file gives it.
			if f.content == "" {
				f.content = configfile.Header
			}
			f = f.with(f.withRule("Default=0x7fff,ipoib : ALL=full ;"))
		}
		name := fmt.Sprintf("P%04x", need.Key)
		if need.Key == probe.DefaultPartition {
			name = "Default"
		}
		rule := fmt.Sprintf("%s=0x%04x,ipoib : ALL=full ;", name, need.Key)
		if len(f.For(need.Key)) > 0 || need.Key == probe.DefaultPartition {
			out := steps.Where(needs, func(other Need) bool { return other.Key == need.Key && !f.Admits(other) })
			rule = fmt.Sprintf("%s=0x%04x : %s ;", name, need.Key, fullMembers(out))
		}
		f = f.with(f.withRule(rule))
	}
	return f
}

func fullMembers(needs []Need) string {
	var members []string
	for _, need := range needs {
		if member := need.Port.GUID.String() + "=full"; !slices.Contains(members, member) {
			members = append(members, member)
		}
	}
	return strings.Join(members, ", ")
}
