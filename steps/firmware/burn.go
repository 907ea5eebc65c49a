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
	if b.image.Version.Compare(b.flash.Version) <= 0 {
		job.Agree = append(job.Agree, versionsHeader+`Note: The new FW version is (the same as|older than) the current FW version on flash\.`+continuing)
	}
	if b.changesPSID() {
		job.Command = b.flint("-i", b.staged(), "--allow_psid_change", "burn")
		job.Agree = append(job.Agree, versionsHeader+`You are about to replace current PSID on flash - "`+regexp.QuoteMeta(b.flash.PSID)+
			`" with a different PSID - "`+regexp.QuoteMeta(b.image.PSID)+`"\.\s+Note: It is highly recommended not to change the PSID\.`+continuing)
		change.Confirm, change.Insist = b.image.PSID, true
		change.Note = text.Paragraph(change.Note, text.F("Its PSID changes from %s to %s: on the wrong board, that can cost a port or the card.", b.flash.PSID, b.image.PSID))
	}
	change.Op = job
	return change
}

// afterRefusal is what to do about each refusal of flint's. ibwizard forces its way past none of them.
var afterRefusal = map[error]string{
	probe.ErrSecure:       "burn an image for the card's own PSID; its maker has them",
	probe.ErrProtected:    "only the card maker's build of flint lifts the protection; ask them or the seller",
	probe.ErrEncrypted:    "ask the card's maker for an image that is not encrypted, or keep this firmware",
	probe.ErrPendingReset: "reboot, and burn again",
}

func checkBurn(output exec.Output) error {
	err := probe.ToolError(output)
	for cause, advice := range afterRefusal {
		if errors.Is(err, cause) {
			return text.Errorf("%w (%s)", err, text.T(advice))
		}
	}
	if asked := strings.LastIndex(output.Text, prompt); err != nil && asked >= 0 && !strings.Contains(output.Text[asked:], "Burning") {
		question := output.Text[:asked]
		question = question[max(0, strings.LastIndex(question, prompt)):]
		return text.Errorf("flint stopped before it wrote anything, after asking: %s (%w)", strings.Join(strings.Fields(question), " "), err)
	}
	return err
}

func (b burn) readingBack() exec.Change {
	return exec.Change{Title: text.F("read %s back", b.card.Label()), Op: b.flint("query"), Passive: true, Check: func(output exec.Output) error {
		now, err := probe.ParseFlintQuery(output)
		// Firmware that updates itself shows a new PSID only after its reset.
		if err == nil && (now.Version.Compare(b.image.Version) != 0 || (now.PSID != b.image.PSID && now.Format == "FS2")) {
			err = text.Errorf("the flash holds %s with PSID %s, not the image", now.Version, now.PSID)
		}
		return err
	}}
}
