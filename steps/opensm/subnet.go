package opensm

import (
	"cmp"
	"slices"

	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

// subnet is the known ports that share one subnet manager.
type subnet struct {
	ports []*probe.Port
	probe.Fabric
	// owner is the port that the manager runs on, where that is on a known host.
	owner *probe.Port
	// state is the worst of the ports', after any wait.
	state probe.State
	// reread are the ports as they were at the end of a wait.
	reread []*probe.Port
}

func subnetsOf(env steps.Env) []subnet {
	candidates := steps.Where(env.Ports, func(port *probe.Port) bool {
		return port.Layer == probe.InfiniBand && port.Linked() && !env.WillBeReplaced(port)
	})
	var subnets []subnet
	for _, fabric := range env.Map.Fabrics(candidates) {
		subnets = append(subnets, subnet{ports: fabric.Ports, Fabric: fabric.Fabric})
	}
	return settled(env.Hosts[0], subnets)
}

func worstState(ports []*probe.Port) probe.State {
	for _, port := range ports {
		if port.State != probe.Active {
			return port.State
		}
	}
	return probe.Active
}

// stuck is the port that the subnet's state is that of.
func (s subnet) stuck() *probe.Port {
	return cmp.Or(steps.First(s.ports, func(port *probe.Port) bool { return port.State == s.state }), s.ports[0])
}

func (s subnet) starting() bool {
	port, process := s.process()
	if port == nil || process.Age >= sweeps {
		return false
	}
	idle := services.SubnetManager(port.Host()).Running(process).Setting("sm_inactive").Value == "TRUE"
	return !idle && logOf(port).Error == ""
}

// logOf reads the log that the port's opensm writes, or wrote.
func logOf(port *probe.Port) probe.OpenSMLog {
	service := services.SubnetManager(port.Host())
	setup := service.AtNextStart(port)
	if process := service.ProcessOn(port); process.PID != 0 {
		setup = service.Running(process)
	}
	if !setup.Direct && setup.Setting("log_file").Value == "" {
		return port.Host().OpenSMLog(port.GUID)
	}
	return port.Host().OpenSMLog(port.GUID, setup.LogFile)
}

// process finds an opensm that serves one of the subnet's ports.
func (s subnet) process() (*probe.Port, probe.OpenSM) {
	for _, port := range s.ports {
		if process := services.SubnetManager(port.Host()).ProcessOn(port); process.PID != 0 {
			return port, process
		}
	}
	return nil, probe.OpenSM{}
}

// home is the port that should run opensm: one that does or is set to, else one on a host that has it, else the first.
func (s subnet) home() *probe.Port {
	if port, _ := s.process(); port != nil {
		return port
	}
	able := steps.Where(s.ports, func(port *probe.Port) bool { return !port.Card.Model.Virtual })
	for _, better := range []func(*probe.Port) bool{
		func(port *probe.Port) bool { return !port.Host().UmadMissing() },
		func(port *probe.Port) bool {
			return slices.Contains(services.SubnetManager(port.Host()).Ports().GUIDs, port.GUID)
		},
		func(port *probe.Port) bool { return port.Host().Has("opensm") },
	} {
		if narrowed := steps.Where(able, better); len(narrowed) > 0 {
			able = narrowed
		}
	}
	if len(able) == 0 {
		return nil
	}
	return able[0]
}
