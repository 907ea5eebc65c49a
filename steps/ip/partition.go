package ip

import (
	"context"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/partitions"
)

func membership(port *probe.Port, key uint16) (member, full bool) {
	keys := port.PKeys()
	return slices.Contains(keys, key|fullMember) || slices.Contains(keys, key&^fullMember), slices.Contains(keys, key|fullMember)
}

func bothLimited(port, other *probe.Port, key uint16) bool {
	if other == nil {
		return false
	}
	member, full := membership(port, key)
	otherIsMember, otherIsFull := membership(other, key)
	return member && otherIsMember && !full && !otherIsFull
}

// shutOut lists the port's needs that its P_Keys do not meet.
func shutOut(env steps.Env, port *probe.Port) []partitions.Need {
	if port.Layer != probe.InfiniBand || port.State != probe.Active || port.Link() == nil || len(port.PKeys()) == 0 {
		return nil
	}
	var needs []partitions.Need
	for _, link := range append(port.Children(), *port.Link()) {
		member, _ := membership(port, link.PKey)
		addressed := link.Name != port.Netdev || len(link.Prefixes()) > 0
		// RDMA needs no address, and cannot pass between two limited members either.
		inUse := addressed || len(port.Children()) == 0
		leftOut := !member && (addressed || (inUse && onSwitch(port)))
		if link.PKey != 0 && (leftOut || (inUse && bothLimited(port, partitions.FarPort(env, port), link.PKey))) {
			needs = append(needs, partitions.NeedOf(env, port, link.Name, link.PKey))
		}
	}
	return needs
}

func judgePartitions(env steps.Env, port *probe.Port, result *steps.Result) {
	for _, need := range shutOut(env, port) {
		key, other := need.Key|fullMember, partitions.FarPort(env, port)
		finding := notMember.OnPort(port, "%s uses partition 0x%04x, which %s is not a member of", need.Name, key, port.Label())
		if bothLimited(port, other, key) {
			if result.HasFor(port, notMember) {
				continue
			}
			finding = notMember.OnPort(port, "%s and %s are both limited members of partition 0x%04x, so they cannot talk",
				port.Label(), other.Label(), key).Also(other)
		}
		finding = finding.Saw("the port's P_Keys are %#04x", port.PKeys()).Wanted("0x%04x among them", key)
		if file, ours := partitions.Of(env.Map.ManagerOf(port)); ours {
			finding = finding.Saw("%s", file.WhyOut(need)).As(steps.Error, steps.Todo).
				Do("`ibwizard doctor --fix` has the opensm on %s make the port a full member.", file.Manager.Host().Label())
		} else if place := managerPlace(port); place != "" {
			finding = finding.Do("Have %s made a full member of partition 0x%04x, in the subnet manager on %s.", port.GUID, key, place)
		}
		result.Find(finding)
	}
	judgeLimited(env, port, result)
}

// judgeLimited is for a port on a switch that is a full member of nothing, as opensm leaves one that no rule names.
// It may be meant so, and it is no fault where the host that it is to talk to is a full member.
func judgeLimited(env steps.Env, port *probe.Port, result *steps.Result) {
	keys := port.PKeys()
	anyFull := slices.ContainsFunc(keys, func(key uint16) bool { return key&fullMember != 0 })
	if port.State != probe.Active || len(keys) == 0 || anyFull || !onSwitch(port) || partitions.FarPort(env, port) != nil {
		return
	}
	finding := onlyLimited.OnPort(port, "%s is a full member of no partition, so it reaches only the hosts that are", port.Label()).
		Saw("the port's P_Keys are %#04x", keys).Wanted("0x%04x, or another with the top bit set", keys[0]|fullMember)
	if place := managerPlace(port); place != "" {
		finding = finding.Do("Unless that is meant, have %s made a full member in the subnet manager on %s.", port.GUID, place)
	}
	result.Find(finding)
}

// managerPlace is empty unless the manager was found behind a switch.
func managerPlace(port *probe.Port) string {
	if !onSwitch(port) || port.Fabric().Manager == nil {
		return ""
	}
	return port.Fabric().Home.Label()
}

// planPartitions has an opensm of ours admit each port that is shut out, or is to get a child.
func planPartitions(env steps.Env, configs []config) (exec.Plan, error) {
	var needs []partitions.Need
	for _, port := range env.Ports {
		needs = append(needs, shutOut(env, port)...)
	}
	for _, c := range steps.Where(configs, func(c config) bool { return c.PKey != 0 }) {
		need := partitions.NeedOf(env, c.Port, c.Name(), c.PKey)
		if file, ours := partitions.Of(env.Map.ManagerOf(c.Port)); ours && !file.Admits(need) {
			needs = append(needs, need)
		}
	}
	var plan exec.Plan
	for len(needs) > 0 {
		file, ours := partitions.Of(env.Map.ManagerOf(needs[0].Port))
		sameFile := func(need partitions.Need) bool {
			other, known := partitions.Of(env.Map.ManagerOf(need.Port))
			return known == ours && (!ours || (other.Path == file.Path && other.Manager.Host() == file.Manager.Host()))
		}
		if ours {
			own, err := admit(file, steps.Where(needs, sameFile))
			if err != nil {
				return nil, err
			}
			plan = append(plan, own...)
		}
		needs = slices.DeleteFunc(needs, sameFile)
	}
	return plan, nil
}

func admit(file partitions.File, needs []partitions.Need) (exec.Plan, error) {
	host := file.Manager.Host()
	repaired, readable := file.Repaired()
	if !readable {
		return nil, steps.Refuse("cannot-configure", "opensm on %s cannot read this line, so no rule would count; correct it first: %s",
			host.Label(), file.Broken.String())
	}
	plan, err := repaired.Admitting(needs).Write()
	if plan = append(plan, partitions.Reread(host, file.Path)...); err != nil || len(plan) == 0 {
		return nil, err
	}
	plan[len(plan)-1].Until = &exec.Wait{For: text.T("the ports to join the partition"), Limit: 30 * time.Second, Done: func(context.Context) bool {
		return !slices.ContainsFunc(needs, func(need partitions.Need) bool { return !admitted(need, needs) })
	}}
	return plan.On(host.Name()), nil
}

func admitted(need partitions.Need, all []partitions.Need) bool {
	port := need.Port.Again()
	member, _ := membership(port, need.Key)
	far := steps.First(all, func(other partitions.Need) bool { return other.Port.GUID == need.Far })
	return member && (far.Port == nil || !bothLimited(port, far.Port.Again(), need.Key))
}
