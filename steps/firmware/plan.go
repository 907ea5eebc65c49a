package firmware

import (
	"context"
	"errors"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

const (
	followed    = "followed"
	keyBackup   = "backup"
	keyImage    = "image"
	keyIdentity = "identity"
)

// Plan implements steps.Step.
func (Step) Plan(_ context.Context, env steps.Env, result steps.Result) (exec.Plan, error) {
	if plan := follow(env); plan != nil {
		return plan, nil
	}
	var plan exec.Plan
	if env.Answers.Value(optionImage) != "" {
		burns, err := chooseBurns(env)
		if errors.Is(err, probe.ErrNeedsRoot) {
			return nil, steps.NeedsRoot("reading and burning the flash")
		}
		if errors.As(err, new(*unreachable)) {
			return nil, nil // the probe has said why
		}
		if err != nil {
			return nil, err
		}
		for _, b := range burns {
			own, err := b.plan(env, consentsOf(env.Answers))
			if err != nil {
				return nil, err
			}
			plan = append(plan, own...)
		}
	}
	if len(plan) == 0 {
		return system.PlanReset(env, result, func(*probe.Port) bool { return true }), nil
	}
	return plan, nil
}

func follow(env steps.Env) exec.Plan {
	for _, host := range env.Hosts {
		if job, running := state.ExclusiveJob(host.View); running {
			change := exec.Change{Title: text.F("follow %s", job.Job.Title), Host: host.Name(), Op: state.Follow(job.Job.Name), Passive: true, Check: probe.ToolError}
			env.Notes.MarkAfter(&change, followed)
			return exec.Plan{change}
		}
	}
	return nil
}

func (b burn) plan(env steps.Env, allowed consents) (exec.Plan, error) {
	card, burned := b.card, text.F("burned %s", b.card.Label())
	if env.Notes.Marked(burned) {
		return nil, text.Errorf("%s was burned, but does not read back as the image", card.Label())
	}
	if b.flash.Secure && !allowed.noBackup {
		return nil, steps.Refuse("no-backup", "%s has secure firmware, which cannot be read out, so no backup is possible", card.Label()).Unless(optionNoBackup)
	}
	// The copy of the image, and a backup that may be larger than it.
	needed := int64(len(b.image.data)) + 1<<16
	if !allowed.noBackup {
		needed += max(2*int64(len(b.image.data)), 2<<20)
	}
	if free, err := card.Host.FreeSpace(b.dir()); err == nil && free < needed {
		return nil, steps.Refuse("no-room", "there is no room for the backup in %s: %d KiB of space are free, and %d KiB are needed", b.dir(), free>>10, needed>>10)
	}

	plan := exec.Plan{{
		Title: text.T("copy the checked image"), Passive: true,
		Op: exec.CopyIn{From: b.image.file, Member: b.image.member, To: b.staged(), Data: b.image.data},
	}}
	burning := b.burning()
	if allowed.noBackup {
		burning.Permanent = text.F("the burn of %s, which was made without a backup", card.Label())
	} else {
		backup := b.newBackupName()
		backingUp, err := b.backingUp(backup)
		if err != nil {
			return nil, err
		}
		plan = append(plan, backingUp...)
		burning.Saves = []exec.Value{
			{Subject: card.PCI, Key: keyBackup, Old: backup},
			{Subject: card.PCI, Key: keyImage, New: b.staged()},
			{Subject: card.PCI, Key: keyIdentity, Old: identity(b.flash), New: identity(b.image.Firmware)},
		}
	}
	env.Notes.MarkAfter(&burning, burned)
	burning.Later = system.ForeseeReset(env, card)
	return append(plan, burning, b.readingBack()).On(card.Host.Name()), nil
}

func (b burn) flint(words ...string) exec.Command {
	return exec.Run(append([]string{b.tools.Flint, "-d", b.card.ToolDevice(b.tools)}, words...)...)
}
