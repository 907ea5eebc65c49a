package firmware

import (
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"
	"time"

	"ibwizard/exec"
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
		if job, running := exec.ExclusiveJob(host.View); running {
			change := exec.Change{Title: "follow " + job.Job.Title, Host: host.Name(), Op: exec.FollowJob{Name: job.Job.Name}, Passive: true, Check: probe.ToolError}
			env.Notes.MarkAfter(&change, followed)
			return exec.Plan{change}
		}
	}
	return nil
}

func (b burn) plan(env steps.Env, allowed consents) (exec.Plan, error) {
	card, burned := b.card, "burned "+b.card.Label()
	if env.Notes.Marked(burned) {
		return nil, fmt.Errorf("%s was burned, but does not read back as the image", card.Label())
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
		Title: "copy the checked image", Passive: true,
		Op: exec.CopyIn{From: b.image.file, Member: b.image.member, To: b.staged(), Data: b.image.data},
	}}
	burning := b.burning()
	if allowed.noBackup {
		burning.Permanent = "the burn of " + card.Label() + ", which was made without a backup"
	} else {
		backup := b.newBackupName()
		plan = append(plan, b.backingUp(backup)...)
		burning.Saves = []exec.Value{
			{Subject: card.PCI, Key: keyBackup, Old: backup},
			{Subject: card.PCI, Key: keyImage, New: b.staged()},
			{Subject: card.PCI, Key: keyIdentity, Old: identity(b.flash), New: identity(b.image.Firmware)},
		}
	}
	env.Notes.MarkAfter(&burning, burned)
	return append(plan, burning, b.readingBack()).On(card.Host.Name()), nil
}

func (b burn) flint(words ...string) exec.Command {
	return exec.Run(append([]string{b.tools.Flint, "-d", b.card.ToolDevice(b.tools)}, words...)...)
}

// newBackupName is never one in use: flint empties the file before it reads the card.
func (b burn) newBackupName() string {
	for n := 1; ; n++ {
		if name := path.Join(b.dir(), fmt.Sprintf("%03d-%s.bin", n, b.flash.Version)); len(b.card.Host.Glob(fmt.Sprintf("%s/%03d-*", b.dir(), n))) == 0 {
			return name
		}
	}
}

func (b burn) backingUp(backup string) exec.Plan {
	unusable := func(err error) error {
		if err != nil {
			return steps.Refuse("backup-failed", "the backup is not usable (%v), so nothing was burned", err)
		}
		return nil
	}
	// The stored settings are not part of the image.
	settings := b.card.Host.Query(exec.Run(b.tools.Config, "-d", b.card.ToolDevice(b.tools), "query"))
	read := b.flint("ri", backup).Within(20 * time.Minute)
	plan := exec.Plan{
		{Title: "save the card's settings", Op: exec.WriteFile{Path: strings.TrimSuffix(backup, "bin") + "settings.txt", Content: exec.Blob(settings.Text), Mode: 0o644}},
		{Title: "back " + b.card.Label() + " up", Op: read, Check: func(output exec.Output) error { return unusable(probe.ToolError(output)) }},
		{Title: "verify the backup", Op: exec.Run(b.tools.Flint, "-i", backup, "verify"), Check: func(output exec.Output) error {
			failsafe, err := probe.ParseFlintVerify(output)
			if err == nil && !failsafe {
				return steps.Refuse("not-failsafe", "the card's present image is not failsafe, so this burn would not be either; nothing was burned")
			}
			return unusable(err)
		}},
		{Title: "put the backup on disk", Op: exec.Run("sync", backup, b.dir())},
	}
	for i := range plan {
		plan[i].Passive = true
	}
	return plan
}

// flint's questions end so. Each pattern takes in the whole of one question, so that no other can pass for it.
const (
	prompt         = " ? (y/n) [n] : "
	versionsHeader = `^(Done\.)?\s*(Current FW version on flash: +\S+\s+New FW version: +\S+\s+)?`
	continuing     = `\s+Do you want to continue \? \(y/n\) \[n\] : $`
)

func (b burn) burning() exec.Change {
	title := fmt.Sprintf("the burn of %s on %s", b.image.Version, b.card.Label())
	job := exec.Job{Name: b.card.BurnJob(), Title: title, Command: b.flint("-i", b.staged(), "burn"), Prompt: prompt, Exclusive: true}
	change := exec.Change{
		Title: fmt.Sprintf("burn %s on %s", b.image.Version, b.card.Label()), Check: checkBurn, Confirm: "burn",
		Note: fmt.Sprintf("%s goes from %s to %s. Keep the power on; a dropped connection does no harm.", b.card.Label(), b.flash.Version, b.image.Version),
	}
	if b.image.Version.Compare(b.flash.Version) <= 0 {
		job.Agree = append(job.Agree, versionsHeader+`Note: The new FW version is (the same as|older than) the current FW version on flash\.`+continuing)
	}
	if b.changesPSID() {
		job.Command = b.flint("-i", b.staged(), "--allow_psid_change", "burn")
		job.Agree = append(job.Agree, versionsHeader+`You are about to replace current PSID on flash - "`+regexp.QuoteMeta(b.flash.PSID)+
			`" with a different PSID - "`+regexp.QuoteMeta(b.image.PSID)+`"\.\s+Note: It is highly recommended not to change the PSID\.`+continuing)
		change.Confirm, change.Insist = b.image.PSID, true
		change.Note += fmt.Sprintf(" Its PSID changes from %s to %s: on the wrong board, that can cost a port or the card.", b.flash.PSID, b.image.PSID)
	}
	change.Op = job
	return change
}

func checkBurn(output exec.Output) error {
	err := probe.ToolError(output)
	if asked := strings.LastIndex(output.Text, prompt); err != nil && asked >= 0 && !strings.Contains(output.Text[asked:], "Burning") {
		question := output.Text[:asked]
		question = question[max(0, strings.LastIndex(question, prompt)):]
		return fmt.Errorf("flint stopped before it wrote anything, after asking: %s (%w)", strings.Join(strings.Fields(question), " "), err)
	}
	return err
}

func (b burn) readingBack() exec.Change {
	return exec.Change{Title: "read " + b.card.Label() + " back", Op: b.flint("query"), Passive: true, Check: func(output exec.Output) error {
		now, err := probe.ParseFlintQuery(output)
		// Firmware that updates itself shows a new PSID only after its reset.
		if err == nil && (now.Version.Compare(b.image.Version) != 0 || (now.PSID != b.image.PSID && now.Format == "FS2")) {
			err = fmt.Errorf("the flash holds %s with PSID %s, not the image", now.Version, now.PSID)
		}
		return err
	}}
}
