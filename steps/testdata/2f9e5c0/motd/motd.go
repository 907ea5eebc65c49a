// Package motd is a step written against the first release's contract. It notes each port's rack in a file.
// Never edit it to follow a change of the contract: it stands for the steps that other people have written.
package motd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"ibwizard/exec"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

const (
	optionRack  = "rack"
	optionFloor = "floor"
	optionForce = "any-floor"
	file        = "/etc/motd.d/racks"
	flushed     = "flushed"
)

var stale = &steps.Kind{
	Code: "motd-stale", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungTraffic,
	Symptom: "Nobody knows where a cable leads.", Cause: "It is not written down.", ByHand: "Write it down.",
}

// Step is optional.
type Step struct{}

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: "motd", Title: "Racks", Purpose: "Notes each port's rack.", Optional: true, Triggers: []string{optionRack},
		Options: []steps.Option{
			{Name: optionRack, Argument: "NAME", PerPort: true, Help: "the rack", Parse: parseRack},
			{Name: optionFloor, Argument: "N", Help: "the floor", Parse: steps.Between(1, 99)},
			steps.Consent(optionForce, "take any floor"),
		},
		Findings: []*steps.Kind{stale},
	}
}

func parseRack(typed string) (string, error) {
	if strings.Contains(typed, " ") {
		return "", errors.New("a rack is one word")
	}
	return strings.ToUpper(typed), nil
}

func content(env steps.Env) string {
	text := system.Header
	for _, port := range env.Ports {
		if rack := env.For(port, optionRack); rack != "" {
			text += fmt.Sprintf("%s: rack %s, floor %d\n", port.Label(), rack, env.Answers.Int(optionFloor))
		}
	}
	return text
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	if !env.Requested && !env.Answers.Asked(optionRack) {
		return steps.Because(steps.Skipped, "not asked for")
	}
	result := steps.Because(steps.OK, "the racks of "+steps.Count(len(env.Ports), "port")+" are noted")
	if text, _ := env.Hosts[0].Text(file); text != content(env) {
		result.Find(stale.OnHost(env.Hosts[0], "%s is out of date", file))
	}
	return result
}

// Ask implements steps.Step.
func (Step) Ask(env steps.Env, _ steps.Result) *steps.Question {
	for _, port := range env.Ports {
		if env.Open(port, optionRack) {
			return &steps.Question{
				Option: optionRack, Port: port, Form: steps.TypeText, Title: "Rack of " + port.Label(),
				Default: []string{"A1"}, Recommended: true,
				Check: func(rack string) error {
					if rack == "Z9" {
						return errors.New("that rack is full")
					}
					return nil
				},
			}
		}
	}
	return nil
}

// Plan implements steps.Step.
func (Step) Plan(_ context.Context, env steps.Env, result steps.Result) (exec.Plan, error) {
	if env.Answers.Value(optionFloor) == "13" && !env.Answers.Is(optionForce) {
		return nil, steps.Refuse("no-such-floor", "there is no floor %d", 13).Unless(optionForce)
	}
	host := env.Hosts[0]
	if !host.Has("ethtool") {
		return system.Install(env, host, system.Need("ethtool"))
	}
	if result.Has(stale) {
		return system.PlanFiles(host, system.File{Path: file, Content: content(env)})
	}
	if env.Notes.Marked(flushed) {
		return nil, nil
	}
	env.Notes.Mark(flushed)
	return exec.Plan{{Title: "put it on disk", Op: exec.Run("sync", file), Passive: true}}, nil
}
