package firmware

import (
	"context"
	"errors"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

const (
	keyBackup   = "backup"
	keyImage    = "image"
	keyIdentity = "identity"
)

// progress is what an action has done so far. Cards are named by their labels, which last from pass to pass.
type progress struct {
	followed bool
	// compared cards have been read out for an undo, and those in holdBackup were found to hold it.
	burned, compared, holdBackup []string
}

var staysBurned = text.Define("burned-without-backup", "the burn of %s, which was made without a backup")

// Plan implements steps.Step.
func (Step) Plan(_ context.Context, env steps.Env, result steps.Result) (exec.Plan, error) {
	if plan := follow(env); plan != nil {
		return plan, nil
	}
	var plan exec.Plan
	if optionImage.Get(env) != "" {
		burns, err := chooseBurns(env)
		if errors.Is(err, probe.ErrNeedsRoot) {
			return nil, steps.Refuse(steps.CodeNeedsRoot, "reading and burning the flash needs root; start ibwizard again with sudo")
		}
		if errors.As(err, new(*unreachable)) {
			return nil, nil // the probe has said why
		}
		if err != nil {
			return nil, err
		}
		for _, b := range burns {
			own, err := b.plan(env, consentsOf(env))
			if err != nil {
				return nil, err
			}
			plan = append(plan, own...)
		}
	}
	if len(plan) == 0 {
		return system.PlanReset(env, result, keepsMode), nil
	}
	return plan, nil
}

// keepsMode is false where the restart that loads the firmware also loads another stored mode.
func keepsMode(port *probe.Port) bool {
	stored, err := port.StoredMode()
	return err != nil || stored == port.Mode()
}

func follow(env steps.Env) exec.Plan {
	for _, host := range env.Hosts {
		if job, running := state.ExclusiveJob(host.View); running {
			change := exec.Change{Title: text.F("follow %s", job.Job.Label()), Host: host.Name(), Op: state.Follow(job.Job.Name), Passive: true, Check: probe.ToolError}
			change.Then(func() { steps.Noted[progress](env).followed = true })
			return exec.Plan{change}
		}
	}
	return nil
}

func (b burn) plan(env steps.Env, allowed consents) (exec.Plan, error) {
	card, done := b.card, steps.Noted[progress](env)
	if slices.Contains(done.burned, card.Label()) {
		return nil, text.Errorf("%s was burned, but does not read back as the image", card.Label())
	}
	if b.flash.Secure && !allowed.noBackup {
		return nil, steps.Refuse("no-backup", "%s has secure firmware, which cannot be read out, so no backup is possible", card.Label()).Unless(optionNoBackup.Name)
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
		burning.Stays = staysBurned.With(card.Label())
		burning.Note = text.Paragraph(burning.Note, text.T("There will be no backup to go back to."))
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
	burning.Then(func() { done.burned = append(done.burned, card.Label()) })
	burning.Later = system.ForeseeReset(env, card)
	return append(plan, burning, b.readingBack()).On(card.Host.Name()), nil
}

func (b burn) flint(words ...string) exec.Command {
	return exec.Run(append([]string{b.tools.Flint, "-d", b.card.ToolDevice(b.tools)}, words...)...)
}

// Finish implements steps.Finisher, for a restart of the card. A burn finishes by itself.
func (Step) Finish(_ context.Context, _ steps.Env, host *probe.Host, entry exec.Entry) (exec.Plan, error) {
	return system.Finish(host, entry)
}
