// Package firmware shows what each card holds, and burns an image after checking it and backing the card up.
package firmware

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

const (
	optionImage      = "image"
	optionSHA256     = "sha256"
	optionReflash    = "reflash"
	optionPSIDChange = "allow-psid-change"
	optionNoBackup   = "no-backup"
)

// Step burns only when it is given an image.
type Step struct{}

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: "firmware", Title: "Firmware", Purpose: "Checks a firmware image, backs the card up, and burns it. Optional.",
		Optional: true, Triggers: []string{optionImage}, UndoByName: true,
		Options: []steps.Option{
			{Name: optionImage, Argument: "FILE", Path: true, Transient: true, Help: "burn this firmware image (.bin or .zip)"},
			{Name: optionSHA256, Argument: "HASH", Transient: true, Parse: parseHash, Help: "refuse the image unless it has this SHA-256"},
			steps.Consent(optionReflash, "burn the same or an older firmware version"),
			steps.Consent(optionPSIDChange, "burn an image that was made for another board"),
			steps.Consent(optionNoBackup, "burn without a backup of the card"),
		},
		Findings: []*steps.Kind{outdated, pending, guidBlank, burnRunning, burnInterrupted, semaphoreHeld},
	}
}

var hash = regexp.MustCompile(`^(?:sha256:)?([0-9a-f]{64})(?:\s|$)`)

// parseHash also takes a line of sha256sum's output.
func parseHash(typed string) (string, error) {
	if match := hash.FindStringSubmatch(strings.ToLower(typed)); match != nil {
		return match[1], nil
	}
	return "", text.Error("a SHA-256 is 64 hexadecimal digits")
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	var result steps.Result
	flashes := probe.Each(env.Cards(), func(card *probe.Card) probe.Flash {
		if env.Hurried() {
			return probe.Flash{Err: exec.ErrUnknown}
		}
		return card.Flash()
	})
	var versions []string
	for i, card := range env.Cards() {
		describe(card, flashes[i], &result)
		judge(card, flashes[i], &result)
		if card.Firmware != "" && !slices.Contains(versions, string(card.Firmware)) {
			versions = append(versions, string(card.Firmware))
		}
	}
	running := text.F("firmware %s", text.List(versions))
	if len(versions) == 0 {
		running = "the version is not known"
	}
	result.Set(steps.Skipped, "%s; no image was given", running)
	if env.Answers.Value(optionImage) == "" {
		return result
	}
	switch burns, err := chooseBurns(env); {
	case errors.As(err, new(*unreachable)):
		result.WaitFor(steps.MFT, "%v", err)
	case err != nil:
		result.Set(steps.Todo, "the image is not fit to burn")
	case len(burns) > 0:
		result.Set(steps.Todo, "firmware %s is to be burned on %s", burns[0].image.Version, steps.Count(len(burns), "card"))
	default:
		result.Set(steps.OK, "%s; the flash holds the image's version", running)
	}
	return result
}

func describe(card *probe.Card, flash probe.Flash, result *steps.Result) {
	switch {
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
	burnedThisBoot := succeeded(job) && job.BootID == card.Host.BootID()
	switch {
	case job.Running:
		result.Find(burnRunning.OnCard(card, "%s is still running", job.Job.Title))
	case errors.Is(flash.Err, probe.ErrSemaphore):
		result.Find(semaphoreHeld.OnCard(card, "the flash semaphore of %s is held", card.Label()).Saw("%v", flash.Err))
	case flash.Running != "" && flash.Running.Compare(flash.Version) != 0:
		result.Find(pending.OnCard(card, "firmware %s on %s waits for a reboot", flash.Version, card.Label()).Saw("%s is running", flash.Running))
	// After a burn of the same version, only the job's record shows that the card runs the old bytes.
	case burnedThisBoot && flash.Err == nil && card.Model.Family == probe.Mlx4:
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
			finding := guidBlank.OnCard(card, "%s has no GUIDs", card.Label()).Saw("port GUID %s", port.GUID).Wanted("a unique value")
			if port.State == probe.Active {
				finding = finding.As(steps.Warning, steps.Warn)
			}
			result.Find(finding)
			break
		}
	}
}

func succeeded(job state.JobRecord) bool {
	return job.Result != nil && probe.ToolError(*job.Result) == nil
}

func interrupted(card *probe.Card, flash probe.Flash, job state.JobRecord) steps.Finding {
	holds := text.F("the card holds firmware %s", string(flash.Version))
	if flash.Err != nil {
		holds = text.F("the card runs firmware %s, and its flash was not read", string(card.Firmware))
	}
	finding := burnInterrupted.OnCard(card, "%s was interrupted; %s", job.Job.Title, holds)
	if job.Result == nil {
		return finding.Saw("it began at %s and left no result, as after a power cut", job.Started.Format(time.DateTime))
	}
	return finding.Saw("%v", probe.ToolError(*job.Result))
}

// Ask implements steps.Step.
func (Step) Ask(env steps.Env, result steps.Result) *steps.Question {
	if question := system.AskReset(env, result); question != nil {
		return question
	}
	if !env.Requested || env.Answers.Asked(optionImage) || result.Has(burnRunning) || env.Notes.Marked(followed) {
		return nil
	}
	return &steps.Question{
		Option: optionImage, Form: steps.PickFile, Title: text.T("Firmware image to burn"), Help: text.T("A link that works needs none."),
		Files: &steps.Browser{Host: env.Hosts[0], Endings: []string{".bin", ".zip"}, None: text.T("Keep the firmware as it is")},
	}
}
