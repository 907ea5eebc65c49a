package opensm

import (
	"fmt"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// sweeps is two of opensm's rounds, and a little more.
const sweeps = 25 * time.Second

// settled waits where a subnet manager is at work, or has only just started: a healthy link is Initializing for some seconds.
// All subnets share the one wait.
func settled(host *probe.Host, subnets []subnet) []subnet {
	key := "subnets"
	for _, s := range subnets {
		key += " | " + s.name()
	}
	return probe.Fact(host, key, func() []subnet {
		for i := range subnets {
			subnets[i].state = worstState(subnets[i].ports)
		}
		subnets = await(host, subnets)
		for i := range subnets {
			subnets[i].owner = subnets[i].findOwner()
		}
		return subnets
	})
}

// await does not wait again for what an earlier pass has given up on, as long as that looks the same.
func await(host *probe.Host, subnets []subnet) []subnet {
	givenUp := host.GivenUp()
	worthWaiting := func(s subnet) bool {
		_, inVain := givenUp.Load(s.situation())
		return !inVain && s.unsettled()
	}
	var ports []*probe.Port
	for _, s := range steps.Where(subnets, worthWaiting) {
		ports = append(ports, s.ports...)
	}
	if len(ports) > 0 {
		what := text.F("the subnet manager to bring up %s", steps.Labels(ports))
		subnets, _ = exec.Linger(host.View, what, sweeps, subnets, func(before []subnet, left time.Duration) ([]subnet, bool) {
			now := probe.Each(before, func(s subnet) subnet {
				if worthWaiting(s) {
					return s.again(left)
				}
				return s
			})
			return now, !slices.ContainsFunc(now, worthWaiting)
		})
	}
	givenUp.Clear()
	for _, s := range steps.Where(subnets, subnet.unsettled) {
		givenUp.Store(s.situation(), true)
	}
	return subnets
}

func (s subnet) name() string { return steps.Labels(s.ports) }

func (s subnet) situation() string { return fmt.Sprint(s.name(), " ", s.state) }

func (s subnet) unsettled() bool {
	return s.awaitsManager() || (s.state != probe.Active && (s.Manager != nil || s.marked()))
}

func (s subnet) awaitsManager() bool { return s.Manager == nil && s.Err == nil && s.starting() }

// marked reports a manager that cannot be asked, but leaves its mark on its port.
func (s subnet) marked() bool {
	return s.Err != nil && slices.ContainsFunc(s.ports, func(port *probe.Port) bool { return port.IsSM })
}

// again looks at the subnet anew. A search that was cut short says nothing, so the one before it stands.
func (s subnet) again(left time.Duration) subnet {
	if first := s.ports[0]; s.awaitsManager() {
		if port := probe.NewHost(first.Host().AnewWithin(left)).Port(first.ID); port != nil && port.Fabric().Err == nil {
			s.Fabric = port.Fabric()
		}
	}
	s.reread = probe.Each(s.ports, (*probe.Port).Again)
	s.state = worstState(s.reread)
	return s
}

func (s subnet) findOwner() (owner *probe.Port) {
	for _, port := range s.ports {
		if (s.Manager != nil && s.Manager.GUID == port.GUID) || (s.marked() && port.IsSM && owner == nil) {
			owner = port
		}
	}
	return owner
}
