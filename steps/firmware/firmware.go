// Package firmware shows what each card holds, and burns an image after checking it and backing the card up.
// The burn is a job of its own, which outlives the wizard.
package firmware

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
)

var (
	optionImage = steps.Word(steps.Option{
		Name: "image", Argument: "FILE", Path: true, Transient: true, Help: "burn this firmware image (.bin or .zip)",
	})
	optionSHA256 = steps.Declare(steps.Option{
		Name: "sha256", Argument: "HASH", Transient: true, Help: "refuse the image unless it has this SHA-256",
	}, parseHash)
	optionReflash    = steps.Switch(steps.Consent("reflash", "burn the same or an older firmware version"))
	optionPSIDChange = steps.Switch(steps.Consent("allow-psid-change", "burn an image that was made for another board"))
	optionNoBackup   = steps.Switch(steps.Consent("no-backup", "burn without a backup of the card"))
)

// Step burns only when it is given an image.
type Step struct{}

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: "firmware", Title: "Firmware",
		Work:     "back the card up, and burn the image",
		Purpose:  "Lists each card's stored settings, or checks an image, backs the card up, and burns it. Optional.",
		Optional: true, Triggers: []string{optionImage.Name}, UndoByName: true,
		Options:  []steps.Option{optionImage.Option, optionSHA256.Option, optionReflash.Option, optionPSIDChange.Option, optionNoBackup.Option},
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
		describeBoard(card, flashes[i], &result)
		judge(card, flashes[i], &result)
		if card.Firmware != "" && !slices.Contains(versions, string(card.Firmware)) {
			versions = append(versions, string(card.Firmware))
		}
	}
	describeSettings(env, &result)
	if result.Set(steps.Skipped, "the version is not known; no image was given"); len(versions) > 0 {
		result.Set(steps.Skipped, "firmware %s; no image was given", text.List(versions))
	}
	if optionImage.Get(env) == "" {
		return result
	}
	switch burns, err := chooseBurns(env); {
	case errors.As(err, new(*unreachable)):
		result.WaitFor(steps.MFT, "%v", err)
	case err != nil:
		result.Set(steps.Todo, "the image is not fit to burn")
	case len(burns) > 0:
		result.Set(steps.Todo, "%s", toBeBurned.F(len(burns), burns[0].image.Version))
	case len(versions) > 0:
		result.Set(steps.OK, "firmware %s; the flash holds the image's version", text.List(versions))
	default:
		result.Set(steps.OK, "the flash holds the image's version")
	}
	return result
}

var toBeBurned = text.Plural("firmware %[2]s is to be burned on %[1]d card", "firmware %[2]s is to be burned on %[1]d cards")

// Ask implements steps.Step.
func (Step) Ask(env steps.Env, result steps.Result) *steps.Question {
	if question := system.AskReset(env, result); question != nil {
		return question
	}
	if !env.Requested || optionImage.Asked(env) || result.Has(burnRunning) || steps.Noted[progress](env).followed {
		return nil
	}
	return &steps.Question{
		Option: optionImage.Name, Form: steps.PickFile, Title: text.T("Firmware image to burn"), Help: text.T("A link that works needs none."),
		Files: &steps.Browser{Host: env.Hosts[0], Endings: []string{".bin", ".zip"}, None: text.T("Keep the firmware as it is")},
	}
}
