package firmware

import (
	"errors"
	"regexp"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// flint's questions end so. Each pattern takes in the whole of one question, so that no other can pass for it.
const (
	prompt         = " ? (y/n) [n] : "
	versionsHeader = `^(Done\.)?\s*(Current FW version on flash: +\S+\s+New FW version: +\S+\s+)?`
	continuing     = `\s+Do you want to continue \? \(y/n\) \[n\] : $`

	sameVersionQuestion  = versionsHeader + `Note: The new FW version is the same as the current FW version on flash\.` + continuing
	olderVersionQuestion = versionsHeader + `Note: The new FW version is older than the current FW version on flash\.` + continuing
	// On FS2 this one follows the question about the PSID.
	settingsQuestion = `^\s*-W- Configuration section offset on flash \(\d+ sectors\) differs from the Configuration section offset ` +
		`in the given image \(\d+ sectors\)\. Current device configuration \(if exists\) will be deleted\.` + continuing
	declined = "-E- Aborted by user"
)

var burnOf = text.Define("burn", "the burn of %s on %s")

func (b burn) burning() exec.Change {
	says := burnOf.With(string(b.image.Version), b.card.Label())
	job := exec.Job{
		Name: b.card.BurnJob(), Title: says.String(), Says: says, Command: b.flint("-i", b.staged(), "burn"), Prompt: prompt, Exclusive: true,
	}
	change := exec.Change{
		Title: text.F("burn %s on %s", b.image.Version, b.card.Label()), Check: checkBurn, Confirm: "burn",
		Note: text.F("%s goes from %s to %s. Keep the power on; a dropped connection does no harm.", b.card.Label(), b.flash.Version, b.image.Version),
	}
	switch order := b.image.Version.Compare(b.flash.Version); {
	case order == 0:
		job.Agree = append(job.Agree, sameVersionQuestion)
	case order < 0:
		job.Agree = append(job.Agree, olderVersionQuestion)
	}
	if b.image.Partial {
		change.Note = text.Paragraph(change.Note, b.checkedInPart())
	}
	if b.changesPSID() {
		job.Command = b.flint("-i", b.staged(), probe.FlagChangePSID, "burn")
		job.Agree = append(job.Agree, versionsHeader+`You are about to replace current PSID on flash - "`+regexp.QuoteMeta(b.flash.PSID)+
			`" with a different PSID - "`+regexp.QuoteMeta(b.image.PSID)+`"\.\s+Note: It is highly recommended not to change the PSID\.`+continuing)
		change.Confirm, change.Insist = b.image.PSID, true
		change.Note = text.Paragraph(change.Note, text.F("Its PSID changes from %s to %s: on the wrong board, that can cost a port or the card.", b.flash.PSID, b.image.PSID))
	}
	if b.changesPSID() && !b.flash.Controlled() {
		job.Agree = append(job.Agree, settingsQuestion)
		change.Note = text.Paragraph(change.Note, text.T("That may also erase its stored settings, such as the modes of its ports."))
	}
	change.Op = job
	return change
}

func (b burn) checkedInPart() string {
	return text.F("%s is encrypted, so it was checked only in part: flint verifies its device data, and not its code. "+
		"--sha256 compares the whole file with its maker's hash.", b.image.name())
}

// afterRefusal is what to do about each refusal of flint's. ibwizard forces its way past none of them.
var afterRefusal = map[error]string{
	probe.ErrSecure:       "burn an image for the card's own PSID; its maker has them",
	probe.ErrProtected:    "only the card maker's build of flint lifts the protection; ask them or the seller",
	probe.ErrEncrypted:    "ask the card's maker for an image that is not encrypted, or keep this firmware",
	probe.ErrPendingReset: "reboot, and burn again",
	probe.ErrSettingsMove: "the image keeps them at another place; get the maker's own image for this board",
}

func checkBurn(output exec.Output) error {
	err := probe.ToolError(output)
	for cause, advice := range afterRefusal {
		if errors.Is(err, cause) {
			return text.Errorf("%w (%s)", err, text.T(advice))
		}
	}
	// A refusal ends flint, and so the question that it follows is the last.
	if questions := strings.Split(output.Text, prompt); len(questions) > 1 && strings.Contains(questions[len(questions)-1], declined) {
		question := strings.TrimPrefix(exec.WithoutProgress(questions[len(questions)-2]), "Done.")
		return text.Errorf("flint stopped before it wrote anything, after asking: %s (%w)", strings.Join(strings.Fields(question), " "), err)
	}
	return err
}

func (b burn) readingBack() exec.Change {
	query := b.flint("query")
	if b.changesPSID() && b.flash.Controlled() {
		query = b.flint(probe.FlagReadFlash, "query") // the firmware would give the PSID that it runs
	}
	return exec.Change{Title: text.F("read %s back", b.card.Label()), Op: query, Passive: true, Check: func(output exec.Output) error {
		now, err := probe.ParseFlintQuery(output)
		if err == nil && (now.Version.Compare(b.image.Version) != 0 || now.PSID != b.image.PSID) {
			err = text.Errorf("the flash holds %s with PSID %s, not the image", now.Version, now.PSID)
		}
		return err
	}}
}
