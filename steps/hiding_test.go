package steps_test

import (
	"context"
	"slices"
	"strings"
	"testing"

	"ibwizard/exec"
	"ibwizard/fixtures"
	"ibwizard/steps"
	"ibwizard/steps/steptest"
)

// blamed lists the ports that the findings with a code name.
func blamed(o steptest.Outcome, code string) []string {
	var ports []string
	for _, finding := range o.Findings() {
		for _, port := range finding.Ports {
			if finding.Kind.Code == code {
				ports = append(ports, strings.Replace(port.Qualified(), "0000:", "", 1))
			}
		}
	}
	slices.Sort(ports)
	return ports
}

func TestACauseHidesNoLinkOnItsOwnCableOnly(t *testing.T) {
	type fault struct {
		cause string
		make  func(near, far *fixtures.Port)
	}
	steptest.Each(t, map[string]fault{
		"this end disabled": {"port-disabled", func(near, _ *fixtures.Port) { near.Disabled = true }},
		"far end disabled":  {"port-disabled", func(_, far *fixtures.Port) { far.Disabled = true }},
		"modes differ":      {"link-type-mismatch", func(_, far *fixtures.Port) { far.Mode, far.Stored, far.Up = "eth", "eth", true }},
	}, func(t *testing.T, f fault) {
		for broken, want := range [][]string{{"11:00.0/2", "62:00.0/2"}, {"11:00.0/1", "62:00.0/1"}} {
			h := fixtures.Stuck()
			near, far := h.Cards[0].Ports, h.Cards[1].Ports
			fixtures.Connect(near[1], far[1], "FDR")
			near[1-broken].PullCable()
			f.make(near[broken], far[broken])
			o := steptest.On(t, h).Doctor("port=11:00.0/1", "port=11:00.0/2", "port=62:00.0/1", "port=62:00.0/2")
			o.Blames(f.cause, "no-link").Want(slices.Equal(blamed(o, "no-link"), want), "no link on %v, not on %v", want, blamed(o, "no-link"))
		}
	})
}

func TestACardWithoutADriverHidesOnlyThePortThatFacesIt(t *testing.T) {
	h := fixtures.Stuck()
	// Of the near card's two ports, only the first faces the far card, which has one.
	h.Cards[1].Become(steptest.ConnectX5, "16.35.2000")
	h.Cards[1].Driver = ""
	steptest.On(t, h).Doctor("port=11:00.0/1", "port=62:00.0").Blames("driver-not-bound")
	o := steptest.On(t, h).Doctor("port=11:00.0/1", "port=11:00.0/2", "port=62:00.0").Blames("driver-not-bound", "no-link")
	o.Want(slices.Equal(blamed(o, "no-link"), []string{"11:00.0/2"}), "no link on the second port alone, not on %v", blamed(o, "no-link"))
}

func TestACauseOnOneHostHidesNothingOnAnother(t *testing.T) {
	here, peer := steptest.EquippedPair("ib", "ib")
	here.Modules["mlx4_ib"], peer.Modules["mlx4_ib"] = false, false
	here.Reply("^modinfo", 1, "modinfo: ERROR: Module mlx4_ib not found.\n")
	o := steptest.On(t, here, peer).Doctor().Says("error kernel-modules-missing")
	o.Says("so peer has no RDMA device").NeverSays("so this host has no RDMA device")
}

// resolver is a step whose one fault follows from a stopped opensm.
type resolver struct{ steps.NoQuestions }

var unresolved = &steps.Kind{Code: "unresolved", Severity: steps.Error, Status: steps.Todo, HiddenBy: []string{"sm-stopped"}}

func (resolver) Describe() steps.Description {
	return steps.Description{Name: "resolver", Title: "Resolver", Findings: []*steps.Kind{unresolved}}
}

func (resolver) Probe(_ context.Context, env steps.Env) steps.Result {
	result := steps.Because(steps.OK, "names resolve")
	result.Find(unresolved.OnPort(env.Ports[0], "names do not resolve"))
	return result
}

func (resolver) Plan(context.Context, steps.Env, steps.Result) (exec.Plan, error) { return nil, nil }

func TestAStepWhoseWorkIsHiddenWaitsAndIsNotDone(t *testing.T) {
	steptest.On(t, fixtures.Stuck()).With(resolver{}).Status().Says("resolver blocked").NeverSays("error unresolved")
}
