package firmware

import (
	"context"
	"path"
	"slices"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
)

// Undo implements steps.Undoer: it burns the backup, with the checks of any other burn.
func (Step) Undo(_ context.Context, env steps.Env, undoing steps.Undoing) (exec.Plan, error) {
	// Going back is what was asked for, to an older version and to the card's own PSID too.
	allowed := consents{reflash: true, psidChange: true, noBackup: env.Answers.Is(optionNoBackup)}
	var plan exec.Plan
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
		if staged, _ := undoing.Entry.Value(saved.Subject, keyImage); !needed || b.neverLeft(staged.New) {
			continue
		}
		burned, _ := undoing.Entry.Value(saved.Subject, keyIdentity)
		if now := identity(b.flash); now != burned.New && now != burned.Old && !env.Answers.Is(optionReflash) {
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

// neverLeft reports that the burn to be undone failed, so the card still holds what the backup does.
func (b burn) neverLeft(staged string) bool {
	job, _ := exec.ReadJob(b.card.Host.View, b.card.BurnJob())
	failed := !succeeded(job) && slices.Contains(job.Job.Command.Argv, staged)
	return failed && !b.changesPSID() && b.image.Version.Compare(b.flash.Version) == 0
}
