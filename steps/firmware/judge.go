package firmware

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

func describe(card *probe.Card, flash probe.Flash, result *steps.Result) {
	switch {
	case flash.RunningPSID != "":
		result.Detail("%s: PSID %s and %s on the flash, PSID %s and %s running",
			card.Label(), flash.PSID, flash.Version, flash.RunningPSID, cmp.Or(flash.Running, flash.Version))
	case flash.Err == nil && flash.Running != "":
		result.Detail("%s: PSID %s, %s on the flash, %s running", card.Label(), flash.PSID, flash.Version, flash.Running)
	case flash.Err == nil:
		result.Detail("%s: PSID %s, %s on the flash and running", card.Label(), flash.PSID, flash.Version)
	case card.Firmware != "":
		result.Detail("%s: PSID %s, %s running", card.Label(), card.PSID, card.Firmware)
	}
	if flash.Err != nil && !errors.Is(flash.Err, exec.ErrUnknown) {
		result.Detail("The flash was not read: %v.", flash.Err)
	}
}

func judge(card *probe.Card, flash probe.Flash, result *steps.Result) {
	job, _ := state.ReadJob(card.Host.View, card.BurnJob())
	switch {
	case job.Running:
		result.Find(burnRunning.OnCard(card, "%s is still running", job.Job.Label()))
	case errors.Is(flash.Err, probe.ErrSemaphore):
		result.Find(semaphoreHeld.OnCard(card, "the flash semaphore of %s is held", card.Label()).Saw("%v", flash.Err).
			Do("Wait for the tool that holds it. Only if none is running, reboot or run `%s --clear_semaphore`.", flintOn(card)))
	case flash.RunningPSID != "":
		result.Find(pending.OnCard(card, "firmware %s for PSID %s on %s waits for a reboot", flash.Version, flash.PSID, card.Label()).
			Saw("PSID %s is running", flash.RunningPSID))
	case flash.Waiting():
		result.Find(pending.OnCard(card, "firmware %s on %s waits for a reboot", flash.Version, card.Label()).Saw("%s is running", flash.Running))
	case flash.Err == nil && runsOldBytes(card):
		result.Find(pending.OnCard(card, "the new image on %s waits for a reboot", card.Label()).Saw("it was burned during this boot"))
	case card.Firmware != "" && card.Firmware.Compare(probe.Version(card.Model.LastFirmware)) < 0:
		result.Find(outdated.OnCard(card, "%s runs firmware %s; the last release is %s", card.Label(), card.Firmware, card.Model.LastFirmware))
	}
	const worthTelling = 7 * 24 * time.Hour
	if job.Job.Name != "" && !job.Running && !succeeded(job) && card.Host.Now().Sub(job.Started) < worthTelling {
		result.Find(interrupted(card, flash, job))
	}
	for _, port := range card.Ports {
		if port.GUID.Blank() || (port.Layer == probe.InfiniBand && card.GUID.Blank()) {
			finding := guidBlank.OnCard(card, "%s has no GUIDs", card.Label()).Saw("port GUID %s", port.GUID).Wanted("a unique value").
				Do("Run `%s -guid 0x... sg` with the GUID from the card's label, and reboot. ibwizard never rewrites a card's identity.", flintOn(card))
			if port.State == probe.Active {
				finding = finding.As(steps.Warning, steps.Warn)
			}
			result.Find(finding)
			break
		}
	}
}

// runsOldBytes goes by the job's record, which after a burn of the same version is all that shows it.
func runsOldBytes(card *probe.Card) bool {
	job, burned := card.BurnOfThisBoot()
	if card.Model.Family == probe.Mlx4 { // only a reboot restarts it
		return burned
	}
	// Any other burn shows in the version or the PSID, whoever restarts the card.
	invisible := slices.Contains(job.Job.Agree, sameVersionQuestion) && !slices.Contains(job.Job.Command.Argv, probe.FlagChangePSID)
	return burned && invisible && !system.RestartedSinceBurn(card)
}

func succeeded(job state.JobRecord) bool {
	return job.Result != nil && probe.ToolError(*job.Result) == nil
}

func interrupted(card *probe.Card, flash probe.Flash, job state.JobRecord) steps.Finding {
	finding := burnInterrupted.OnCard(card, "%s was interrupted; the card holds firmware %s", job.Job.Label(), flash.Version)
	if flash.Err != nil {
		finding = burnInterrupted.OnCard(card, "%s was interrupted; the card runs firmware %s, and its flash was not read",
			job.Job.Label(), card.Firmware)
	}
	if job.Result == nil {
		return finding.Saw("it began at %s and left no result, as after a power cut", job.Started.Format(time.DateTime))
	}
	return finding.Saw("%v", probe.ToolError(*job.Result))
}

// TookEffect implements steps.Witness: the card runs what its flash holds.
func (Step) TookEffect(_ *probe.Host, card *probe.Card) bool {
	if card == nil {
		return false
	}
	flash := card.Flash()
	return flash.Err == nil && card.Firmware.Compare(flash.Version) == 0 && !flash.Waiting()
}

// flintOn starts a command of the host's own flash tool on a card.
func flintOn(card *probe.Card) string {
	tools, _ := card.Tools()
	return exec.Quote(cmp.Or(tools.Flint, "mstflint"), "-d", card.ToolDevice(tools))
}
