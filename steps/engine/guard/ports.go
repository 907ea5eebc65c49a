package guard

import (
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
)

// changesThatCut lists those that name a port's interface.
func changesThatCut(plan exec.Plan, port *probe.Port) exec.Plan {
	return steps.Where(plan, func(change exec.Change) bool {
		if change.Host != port.ID.Host || !slices.Contains(change.Cuts, port.Netdev) {
			return false
		}
		if port.Netdev != "" {
			return true
		}
		// Every port without an interface has the same empty name, so the ports that the change saves tell them apart.
		saved := steps.Where(port.Host().Ports(), func(p *probe.Port) bool { return saves(change, p) })
		return len(saved) == 0 || slices.Contains(saved, port)
	})
}

func saves(change exec.Change, port *probe.Port) bool {
	return slices.ContainsFunc(change.Saves, func(value exec.Value) bool { return value.Subject == port.ID.String() })
}

// takesLink reports a plan that cuts more than the port's interface, and so its RDMA and virtual functions too.
func takesLink(plan exec.Plan, port *probe.Port) bool {
	return slices.ContainsFunc(changesThatCut(plan, port), func(c exec.Change) bool { return !onlyConfiguresIP(c, port) })
}

var ipPrograms = []string{"ip", "ifup", "ifdown", "ifreload", "nmcli", "networkctl", "netplan"}

func onlyConfiguresIP(change exec.Change, port *probe.Port) bool {
	switch op := change.Op.(type) {
	case exec.Netlink:
		return op.Action != exec.LinkDown || port.Layer == probe.InfiniBand
	case exec.WriteFile, exec.RemoveFile:
		return true
	case exec.SetAttribute:
		return op.Path == probe.IPoIBModeFile(port.Netdev)
	case exec.Command:
		return slices.Contains(ipPrograms, op.Argv[0])
	}
	return false
}
