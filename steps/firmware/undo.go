package firmware

import (
	"bytes"
	"context"
	"path"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// Undo implements steps.Undoer: it burns the backup, with the checks of any other burn.
func (Step) Undo(_ context.Context, env steps.Env, undoing steps.Undoing) (exec.Plan, error) {
	// Going back is what was asked for, to an older version and to the card's own PSID too.
	allowed := consents{reflash: true, psidChange: true, noBackup: optionNoBackup.Get(env)}
	var plan exec.Plan
	done := steps.Noted[progress](env)
	for _, saved := range steps.Where(undoing.Entry.Values, func(value exec.Value) bool { return value.Key == keyBackup }) {
		card, err := cardOf(undoing.Host, saved.Old)
		if err != nil {
			return nil, err
		}
		backup, err := loadImages(undoing.Host, saved.Old, "")
		if err != nil {
			return nil, err
		}
		b, needed, err := check(card, backup, allowed)
		if err != nil {
			return nil, err
		}
		staged, _ := undoing.Entry.Value(saved.Subject, keyImage)
		burned, _ := undoing.Entry.Value(saved.Subject, keyIdentity)
		if !needed || slices.Contains(done.holdBackup, card.Label()) {
			continue
		}
		if b.mayHoldBackup(staged.New, burned) && !slices.Contains(done.compared, card.Label()) {
			plan = append(plan, b.comparing(done)...)
			continue
		}
		if now := identity(b.flash); now != burned.New && now != burned.Old && !optionReflash.Get(env) {
			return nil, steps.Refuse("burned-since", "%s holds %s, not the %s that ibwizard burned; --reflash burns the backup over it",
				card.Label(), now, burned.New)
		}
		own, err := b.plan(env, allowed)
		if err != nil {
			return nil, err
		}
		plan = append(plan, own...)
	}
	return plan, nil
}

func identity(firmware probe.Firmware) string {
	return string(firmware.Version) + " for " + firmware.PSID
}

// cardOf goes by GUID, since the card may have moved to another slot.
func cardOf(host *probe.Host, backup string) (*probe.Card, error) {
	for _, card := range steps.Where(host.Cards(), (*probe.Card).Flashable) {
		flash := card.Flash()
		if flash.Err != nil {
			return nil, steps.Refuse("no-flash", "%v", &unreachable{card, flash.Err})
		}
		if (burn{card: card, flash: flash.Firmware}).dir() == path.Dir(backup) {
			return card, nil
		}
	}
	return nil, steps.Refuse("no-flash", "the card that %s was read from is not in %s", backup, host.Label())
}

// mayHoldBackup reports that the flash has the backup's version and PSID, and that no finished burn shows it to differ.
func (b burn) mayHoldBackup(staged string, burned exec.Value) bool {
	job, _ := state.ReadJob(b.card.Host.View, b.card.BurnJob())
	finished := succeeded(job) && slices.Contains(job.Job.Command.Argv, staged)
	// A burn of another version would show, so a finished one leaves a doubt only where the versions are the same.
	sameVersion := strings.HasPrefix(burned.New, string(b.flash.Version)+" ")
	return !b.changesPSID() && b.image.Version.Compare(b.flash.Version) == 0 && (!finished || !sameVersion)
}

// comparing reads the flash: after a burn that was cut off, only its bytes tell which image it holds.
func (b burn) comparing(done *progress) exec.Plan {
	host, label, file := b.card.Host, b.card.Label(), path.Join(b.dir(), "compared"+unfinished)
	compare := func(output exec.Output) error {
		if err := probe.ToolError(output); err != nil {
			return err
		}
		flash, err := host.Live().Bytes(file, MaxImageSize)
		if done.compared = append(done.compared, label); err == nil && bytes.Equal(flash, b.image.data) {
			done.holdBackup = append(done.holdBackup, label)
		}
		return err
	}
	return exec.Plan{
		{Title: text.F("compare %s with its backup", label), Op: b.flint("ri", file).Within(readLimit), Passive: true, Check: compare},
		{Title: text.T("remove what was read"), Op: exec.Run("rm", "-f", file), Passive: true},
	}.On(host.Name())
}
