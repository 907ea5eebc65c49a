package bandwidth

import (
	"context"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/packages"
	"ibwizard/steps/system/services"
)

// Plan implements steps.Step. What the tests need comes in a round of its own, since their commands depend on it.
func (s Step) Plan(_ context.Context, env steps.Env, result steps.Result) (exec.Plan, error) {
	if result.Status != steps.Todo || result.Fleeting {
		return nil, nil
	}
	if err := s.Validate(env); err != nil {
		return nil, err
	}
	trials, err := trialsOf(env)
	if err != nil {
		return nil, err
	}
	if plan, err := prepare(env, trials); err != nil || len(plan) > 0 {
		return plan, err
	}
	earlier, _ := stored(env.Hosts[0].View) // the probe has told of any damage
	watch := newWatch(trials)
	var plan exec.Plan
	for _, t := range trials {
		op := t.op()
		change := exec.Change{
			Title: text.F("%s from %s to %s", t.title(), t.from.Label(), t.far().Label()), Op: op, Passive: true,
			// One failed test is a result, and no reason to stop the others.
			Check: func(output exec.Output) error {
				t.conclude(env, output, watch.lap(t), earlier)
				return nil
			},
		}
		var notes []string
		switch op := op.(type) {
		case exec.Together:
			notes = append(notes, text.F("It runs over %s at once, since twins reach the link's rate only together.", steps.Labels(t.ends())))
		case exec.Pair:
			if op.Manual {
				// The command comes last, where nothing can be mistaken for a part of it.
				notes = append(notes, t.passage().byHand(op), text.F("On %s, start: %s", op.Server.Host, op.Server.Command.Shell()))
			}
		default:
			change.Host = t.from.ID.Host
		}
		change.Note = sentences(append(t.firewallNotes(), notes...))
		plan = append(plan, change)
	}
	return plan, nil
}

func (t trial) title() string {
	if t.variant != "" {
		return t.name + " " + t.variant
	}
	return t.name
}

func trialsOf(env steps.Env) ([]trial, error) {
	pairs := pairsOf(env)
	if len(pairs) == 0 && len(env.Hosts) == 1 {
		return nil, steps.Refuse("no-far-end", "no two Active ports of this host share a cable; "+
			"name the other host with --peer, or with --connect where there is no ssh")
	}
	if len(pairs) == 0 {
		return nil, steps.Refuse("no-far-end", "no Active port of this host reaches one of %s; `%s` shows both ends",
			env.Hosts[1].Name(), env.Command("doctor"))
	}
	var trials []trial
	for _, chosen := range chosenTests(env) {
		for _, pair := range pairs {
			whole := trial{test: chosen, asked: settingsOf(env), advised: env.Command, from: pair.from, to: pair.to}
			variants, err := chosen.tool.variants(whole)
			if err != nil {
				return nil, err
			}
			for _, variant := range variants {
				trials = append(trials, variant.withTwins(twinPairs(env, pair))...)
			}
		}
	}
	for i, t := range trials {
		if err := t.asked.cpus.check(t.ends()); err != nil {
			return nil, err
		}
		trials[i] = t.withPinning()
	}
	return trials, nil
}

func prepare(env steps.Env, trials []trial) (exec.Plan, error) {
	var plan exec.Plan
	for _, host := range env.Hosts {
		var needs []packages.Need
		for _, t := range trials {
			if slices.ContainsFunc(t.ends(), func(port *probe.Port) bool { return port.Host() == host }) {
				needs = append(needs, t.tool.needs(t, host)...)
			}
		}
		install, err := system.Install(env, host, needs...)
		if err != nil {
			return nil, err
		}
		plan = append(plan, install...)
	}
	done := steps.Noted[session](env)
	var raised []*probe.Port
	for _, t := range steps.Where(trials, func(t trial) bool { return t.overIP && t.to != nil }) {
		_, _, shared := t.sharedAddresses()
		for _, port := range t.ends() {
			switch {
			case slices.Contains(raised, port):
			case port.Link() == nil:
				return nil, steps.Refuse("no-address", "%s needs an interface on %s; run `ibwizard run packages` first", t.name, port.Label())
			case !port.Link().Up:
				raised, plan = append(raised, port), append(plan, links.BringUp(port))
			case shared || hasLinkLocal(port):
			case !done.waitedForAddresses:
				// It may have come up a moment ago.
				wait := services.Settle()
				wait.Then(func() { done.waitedForAddresses = true })
				raised, plan = append(raised, port), append(plan, wait)
			default:
				return nil, steps.Refuse("no-address", "%s needs addresses, and %s has no IPv6 link-local one; "+
					"give it an address with `%s` first", t.name, port.Netdev, env.Command("run", "ip", "--address", "auto"))
			}
		}
	}
	if len(raised) > 0 {
		plan[len(plan)-1].Until = &exec.Wait{For: text.T("link-local addresses"), Limit: 20 * time.Second, Optional: true, Done: func(context.Context) bool {
			return !slices.ContainsFunc(raised, func(port *probe.Port) bool { return !hasLinkLocal(port.Again()) })
		}}
	}
	return plan, nil
}

func hasLinkLocal(port *probe.Port) bool {
	_, found := linkLocal(port)
	return found
}

// Undo implements steps.Undoer, for an interface that was brought up for a test.
func (Step) Undo(_ context.Context, env steps.Env, undoing steps.Undoing) (exec.Plan, error) {
	return links.Restore(env, undoing), nil
}
