package engine

import (
	"context"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

func (e *Engine) approve(ctx context.Context, env steps.Env, plan exec.Plan, r review) error {
	if err := checkRoot(env.Hosts, plan); err != nil {
		return err
	}
	if agreedAhead := e.config.Yes || (e.guided && !r.interrupts && !r.risky); !agreedAhead {
		if err := e.ui.Approve(ctx); err != nil {
			return err
		}
	}
	var typed []string
	for _, change := range plan {
		mustBeTyped := change.Confirm != "" && (!e.config.Yes || (change.Insist && e.config.Terminal))
		if !mustBeTyped || slices.Contains(typed, change.Confirm) {
			continue
		}
		if err := e.askWord(ctx, change); err != nil {
			return err
		}
		typed = append(typed, change.Confirm)
	}
	return nil
}

func checkRoot(hosts []*probe.Host, plan exec.Plan) error {
	for _, host := range hosts {
		switch {
		case !plan.AltersOn(host.Name()) || host.Root():
		case host.Name() == "":
			if program, beyond := system.BeyondSudo(host); beyond {
				return steps.Refuse(steps.CodeNeedsRoot, "this plan needs root; start ibwizard again as `sudo %s`", program)
			}
			return steps.Refuse(steps.CodeNeedsRoot, "this plan needs root; start ibwizard again with sudo")
		default:
			return steps.Refuse(steps.CodeNeedsRoot,
				"this plan needs root on %s; use --peer root@%[1]s, or allow sudo without a password there", host.Name())
		}
	}
	return nil
}

func (e *Engine) askWord(ctx context.Context, change exec.Change) error {
	matches := func(typed string) (string, error) {
		if yes, err := steps.ParseSwitch(steps.Tidy(typed)); err == nil && !yes && steps.Tidy(typed) != change.Confirm {
			return "", nil
		}
		if typed = steps.Tidy(typed); typed != change.Confirm && typed != "" {
			return "", text.Errorf("type %s to go on, or nothing to stop", change.Confirm)
		}
		return typed, nil
	}
	reply, err := e.ui.Ask(ctx, steps.Question{Form: steps.TypeText, Title: text.F("Type %s to go on", change.Confirm), Help: text.Clean(change.Note), Clean: matches})
	if err == nil && (len(reply) != 1 || steps.Tidy(reply[0]) != change.Confirm) {
		return steps.ErrDeclined
	}
	return err
}
