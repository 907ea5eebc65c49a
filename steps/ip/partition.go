package ip

import (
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
	"ibwizard/steps/system"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/services"
)

func membership(port *probe.Port, key uint16) (member, full bool) {
	keys := port.PKeys()
	return slices.Contains(keys, key|fullMember) || slices.Contains(keys, key&^fullMember), slices.Contains(keys, key|fullMember)
}

func judgePartitions(env steps.Env, port *probe.Port, result *steps.Result) {
	if port.Layer != probe.InfiniBand || port.State != probe.Active || len(port.PKeys()) == 0 {
		return
	}
	for _, link := range append(port.Children(), *port.Link()) {
		if link.PKey == 0 || (link.Name == port.Netdev && len(link.Prefixes()) == 0) {
			continue
		}
		member, full := membership(port, link.PKey)
		finding := notMember.OnPort(port, "%s uses partition 0x%04x, which %s is not a member of", link.Name, link.PKey, port.Label()).
			Saw("the port's P_Keys are %#04x", port.PKeys()).Wanted("0x%04x among them", link.PKey|fullMember)
		if other := env.Map.Across(port); member && !full && other != nil {
			if _, otherFull := membership(other, link.PKey); !otherFull {
				member = false
				finding.Summary = text.F("%s and %s are both limited members of partition 0x%04x, so they cannot talk", port.Label(), other.Label(), link.PKey)
			}
		}
		if !member {
			if host := managerHost(env, port); host != nil && !defines(host, link.PKey) && link.PKey&defaultPartition != defaultPartition {
				finding = finding.As(steps.Error, steps.Todo).Do("`ibwizard doctor --fix` defines the partition in the opensm on %s.", host.Label())
			}
			result.Find(finding)
		}
	}
}

// managerHost is the known host on which the port's subnet manager runs; nil for somebody else's.
func managerHost(env steps.Env, port *probe.Port) *probe.Host {
	if manager := env.Map.ManagerOf(port); manager != nil {
		return manager.Host()
	}
	return nil
}

var partitionLine = regexp.MustCompile(`^[^#:]*=\s*(0[xX][0-9a-fA-F]{1,4})\b`)

func defines(host *probe.Host, key uint16) bool {
	return slices.ContainsFunc(host.Grep(partitionLine, services.SubnetManager(host).Partitions), func(line probe.Line) bool {
		defined, _ := strconv.ParseUint(partitionLine.FindStringSubmatch(line.Text)[1], 0, 16)
		return uint16(defined)|fullMember == key|fullMember
	})
}

// planPartitions defines, in an opensm of ours, each partition that a wanted or existing child needs.
func planPartitions(env steps.Env, configs []config) (exec.Plan, error) {
	type need struct {
		port *probe.Port
		key  uint16
	}
	var needs []need
	for _, c := range configs {
		needs = append(needs, need{c.Port, c.PKey})
	}
	for _, port := range env.Ports {
		for _, child := range port.Children() {
			needs = append(needs, need{port, child.PKey})
		}
	}
	var plan exec.Plan
	for _, host := range env.Hosts {
		lacking := steps.Where(needs, func(n need) bool { return n.key != 0 && managerHost(env, n.port) == host && !defines(host, n.key) })
		if len(lacking) == 0 {
			continue
		}
		file := services.SubnetManager(host).Partitions
		content, err := host.Text(file)
		if exec.Missing(err) {
			// Once there is a file, a port that it does not name is only a limited member of the default partition.
			content = system.Header + "Default=0x7fff,ipoib : ALL=full ;\n"
		}
		var added []uint16
		for _, n := range lacking {
			if key := n.key &^ fullMember; !slices.Contains(added, key) {
				added, content = append(added, key), configfile.ReplaceLine(content, 0, fmt.Sprintf("P%04x=0x%04[1]x,ipoib : ALL=full ;", key))
			}
		}
		own, err := host.PlanFile(file, content, 0o644)
		if err != nil {
			return nil, err
		}
		own = append(own, rereadPartitions(host)...)
		own[len(own)-1].Until = &exec.Wait{For: text.T("the ports to join the partition"), Limit: 30 * time.Second, Done: func(context.Context) bool {
			return !slices.ContainsFunc(lacking, func(n need) bool {
				member, _ := membership(n.port.Again(), n.key)
				return !member
			})
		}}
		plan = append(plan, own.On(host.Name())...)
	}
	return plan, nil
}

func rereadPartitions(host *probe.Host) exec.Plan {
	processes, _ := host.OpenSMs()
	var plan exec.Plan
	for _, process := range processes {
		plan = append(plan, exec.Do(text.T("let opensm read its partitions again"), "kill", "-HUP", strconv.Itoa(process.PID))...)
	}
	return plan
}
