package engine

import (
	"context"
	"fmt"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/topology"
	"ibwizard/steps"
	"ibwizard/steps/engine/answers"
)

// look starts a new pass: nothing that was read before is used again.
func (e *Engine) look(ctx context.Context) { e.hosts = e.newHosts(ctx) }

func (e *Engine) newHosts(ctx context.Context) []*probe.Host {
	e.machinesMutex.Lock()
	defer e.machinesMutex.Unlock()
	hosts := make([]*probe.Host, len(e.machines))
	for i, machine := range e.machines {
		hosts[i] = probe.NewHost(exec.NewView(ctx, machine))
	}
	return hosts
}

// env is the present pass, as a step sees it.
func (e *Engine) env() steps.Env {
	e.shareWaits()
	probe.Each(e.hosts, (*probe.Host).Inventory)
	env := steps.Env{Hosts: e.hosts, Preset: e.given, Doctor: e.doctor, Guided: e.guided, Others: others{checklist: e.config.Steps}}
	env = env.WithSheet(e.Answers())
	// A pass has one map, until the user names other ports or starts an action.
	asking := e.doctor || e.acting
	env.Map = probe.Fact(e.hosts[0], fmt.Sprint("map ", asking, steps.NamedPorts.All(env)), func() *topology.Graph {
		if asking {
			return topology.NewAsking(e.hosts, env.Named)
		}
		return topology.New(e.hosts, env.Named)
	})
	if len(e.hosts) == 1 {
		env.LastPeer = lastPeer(e.hosts[0].View)
	}
	env.Ports = answers.ChoosePorts(env)
	return env
}

// shareWaits makes one pass of the hosts, so that a slow one does not add its time to the other's.
func (e *Engine) shareWaits() {
	tell := func(what string) func() {
		what = text.Clean(what)
		e.ui.Show(Waiting{For: what})
		return func() { e.ui.Show(Waiting{For: what, Over: true}) }
	}
	for _, host := range e.hosts {
		host.SharePatience(e.hosts[0].View, tell)
	}
}
