package firmware

import (
	"path"
	"slices"
	"strings"

	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// burn is an image that has passed every check for a card.
type burn struct {
	card  *probe.Card
	tools probe.Toolset
	flash probe.Firmware
	image image
}

// consents are the checks that the user has lifted.
type consents struct{ reflash, psidChange, noBackup bool }

func consentsOf(env steps.Env) consents {
	return consents{optionReflash.Get(env), optionPSIDChange.Get(env), optionNoBackup.Get(env)}
}

// unreachable is a flash that cannot be read. That blocks the step, and is no fault of the image.
type unreachable struct {
	card *probe.Card
	err  error
}

func (u *unreachable) Error() string {
	return text.F("%s cannot be burned: %v", u.card.Label(), u.err)
}
func (u *unreachable) Unwrap() error { return u.err }

// misfit is an image for another kind of card. On a mixed host, the cards that it does fit are burned all the same.
type misfit struct{ error }

func (m misfit) Unwrap() error { return m.error }

func chooseBurns(env steps.Env) ([]burn, error) {
	images, err := loadImages(env.Hosts[0], optionImage.Get(env), optionSHA256.Get(env))
	if err != nil {
		return nil, err
	}
	cards := steps.Where(env.Cards(), (*probe.Card).Flashable)
	if len(cards) == 0 {
		return nil, steps.Refuse("no-flash", "none of the chosen cards has a flash that this host may write")
	}
	var burns []burn
	var misfits []error
	for _, card := range cards {
		b, needed, err := check(card, images, consentsOf(env))
		if _, other := err.(misfit); other && !slices.ContainsFunc(card.Ports, env.Named) { //nolint:errorlint // check returns it bare
			misfits = append(misfits, err)
			continue
		}
		if err != nil {
			return nil, err
		}
		// Until its driver runs, nothing but the flash shows that two addresses belong to one card.
		sameFlash := func(other burn) bool { return other.card.Host == card.Host && other.dir() == b.dir() }
		if needed && !slices.ContainsFunc(burns, sameFlash) {
			burns = append(burns, b)
		}
	}
	crossed := steps.Where(burns, func(b burn) bool { return b.changesPSID() && !slices.ContainsFunc(b.card.Ports, env.Named) })
	if slices.ContainsFunc(crossed, func(b burn) bool { return b.flash.PSID != crossed[0].flash.PSID }) {
		return nil, steps.Refuse("wrong-psid", "the image would change the PSID of different boards; name the card with --port")
	}
	if len(misfits) == len(cards) {
		return nil, misfits[0]
	}
	return burns, nil
}

// check makes every comparison itself: flint has no dry run, and starts an ordinary upgrade without a question.
func check(card *probe.Card, images []image, allowed consents) (b burn, needed bool, err error) {
	flash := card.Flash()
	if flash.Err != nil {
		return b, false, &unreachable{card, flash.Err}
	}
	b = burn{card: card, flash: flash.Firmware}
	b.tools, _ = card.Access()
	if b.image, err = b.pick(images); err != nil {
		return b, false, err
	}
	if err := b.checkIdentity(allowed); err != nil {
		return b, false, err
	}
	switch order := b.image.Version.Compare(b.flash.Version); {
	case order == 0 && !b.changesPSID() && (!allowed.reflash || b.isLastBurn()):
		return b, false, nil
	case order < 0 && !allowed.reflash:
		return b, false, steps.Refuse("older-firmware", "%s is version %s, older than the %s on %s; --reflash allows that",
			b.image.name(), b.image.Version, b.flash.Version, card.Label())
	case b.flash.RunningPSID != "" && !b.changesPSID():
		return b, false, steps.Refuse("wrong-psid",
			"%s still runs PSID %s, and takes no other image for %s until it has restarted; reboot first",
			card.Label(), b.flash.RunningPSID, b.flash.PSID)
	case b.image.Unverified:
		return b, false, badImage("%s is encrypted, and %s refuses to verify such an image, sound or not; "+
			"give release %s or newer to `ibwizard run mft --mft-archive`", b.image.name(), b.tools, probe.FirstToVerifyEncrypted)
	}
	return b, true, nil
}

// pick verifies the images, and of several takes the one for this board.
func (b burn) pick(images []image) (image, error) {
	var ours []image
	for _, candidate := range images {
		var err error
		candidate.Inspection, err = b.card.Host.InspectImage(b.tools, candidate.data)
		switch {
		case len(images) > 1 && (err != nil || candidate.PSID != b.flash.PSID):
		case err != nil:
			return candidate, badImage("%s is corrupt, truncated or not firmware: %v", candidate.name(), err)
		case !candidate.Failsafe:
			return candidate, badImage("%s is not a failsafe image: an interrupted burn would leave the card without firmware", candidate.name())
		default:
			ours = append(ours, candidate)
		}
	}
	switch len(ours) {
	case 0:
		return image{}, misfit{steps.Refuse("wrong-psid", "%s holds %d images, and no sound one for PSID %s of %s",
			path.Base(images[0].file), len(images), b.flash.PSID, b.card.Label())}
	case 1:
		return ours[0], nil
	}
	return image{}, badImage("%s holds %d images for PSID %s; unpack it and name one", path.Base(images[0].file), len(ours), b.flash.PSID)
}

func (b burn) checkIdentity(allowed consents) error {
	card, image := b.card, b.image
	// From FS3 on an image names no chip, but each chip has a major version of its own.
	otherChip := image.Format != b.flash.Format || image.Version.Major() != b.flash.Version.Major() ||
		(image.DeviceID != 0 && image.DeviceID != card.DeviceID)
	switch {
	case otherChip:
		return misfit{steps.Refuse("wrong-chip", "%s is for another chip (%s), and %s is a %s", image.name(), chipOf(image), card.Label(), card.Model.Name)}
	// flint skips its own comparison when either PSID is empty.
	case image.PSID == "":
		return steps.Refuse("wrong-psid", "%s has no PSID, so nothing shows which board it is for", image.name())
	case b.flash.PSID == "":
		return steps.Refuse("wrong-psid", "%s has no PSID, so nothing shows which image fits it", card.Label())
	case b.changesPSID() && b.flash.Secure:
		return misfit{steps.Refuse("wrong-psid", "%s is for PSID %s, and the secure firmware of %s takes only %s", image.name(), image.PSID, card.Label(), b.flash.PSID)}
	case b.changesPSID() && !allowed.psidChange:
		return misfit{steps.Refuse("wrong-psid", "%s is for PSID %s, and %s has PSID %s; another board's image can ruin a card, and needs --%s",
			image.name(), image.PSID, card.Label(), b.flash.PSID, optionPSIDChange.Name)}
	}
	return nil
}

func chipOf(image image) string {
	if model, _, known := probe.ModelOf(image.DeviceID); known {
		return model.Name
	}
	for _, model := range probe.Models {
		if model.FirmwareMajor == image.Version.Major() {
			return model.Name
		}
	}
	return text.F("version %s", string(image.Version))
}

func (b burn) changesPSID() bool { return b.image.PSID != b.flash.PSID }

// dir is filed by the card's GUID, which stays with it from slot to slot.
func (b burn) dir() string {
	name := b.flash.GUID.String()
	if b.flash.GUID == 0 || b.flash.GUID.Blank() {
		name = "no-guid-" + b.card.PCI
	}
	return path.Join(state.Dir, "backups", name)
}

// staged is the private copy that is burned. Its name is its hash, so the job's record tells which file that was.
func (b burn) staged() string {
	return path.Join(strings.Replace(b.dir(), "/backups/", "/images/", 1), b.image.data.SHA256()+".bin")
}

func (b burn) isLastBurn() bool {
	job, _ := state.ReadJob(b.card.Host.View, b.card.BurnJob())
	return succeeded(job) && slices.Contains(job.Job.Command.Argv, b.staged())
}
