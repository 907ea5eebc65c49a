package walk

import (
	"context"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/lang"
)

// Choice is a way to end the walk.
type Choice string

// The choices. After Save the wizard stays open.
const (
	Quit   Choice = "quit"
	Save   Choice = "save"
	Reboot Choice = "reboot"
)

// Engine is the part of the engine that the ending uses.
type Engine interface {
	Remember(context.Context) error
	SaveAnswers(context.Context) error
	MayReboot(context.Context) error
	Reboot(context.Context, survey.Report) error
}

// Offer is what the user can choose at the end. Quit and Save are always there.
type Offer struct {
	Reboot bool
	// Reason says what waits for the reboot.
	Reason string
}

// Question is the offer as a menu. The values of its choices are Choices.
func (o Offer) Question() steps.Question {
	quit := steps.Choice{Value: string(Quit), Label: text.T("Quit")}
	save := steps.Choice{Value: string(Save), Label: text.T("Save the answers for `ibwizard apply`")}
	if !o.Reboot {
		return steps.Question{Title: text.T("What now?"), Choices: []steps.Choice{quit, save}}
	}
	quit.Label = text.T("Quit, and reboot later")
	reboot := steps.Choice{Value: string(Reboot), Label: text.T("Reboot now")}
	return steps.Question{Title: text.T("What now?"), Help: lang.Sentence(o.Reason), Choices: []steps.Choice{quit, save, reboot}}
}

// End lets the user choose how to leave, and does that. Before a reboot it stores the answers for the next start.
func End(ctx context.Context, e Engine, report survey.Report, choose func(Offer) (Choice, error)) (Choice, error) {
	var offer Offer
	if waiting := report.WaitingForReboot(); len(waiting) > 0 {
		_ = e.Remember(ctx) // without it, the questions are asked again
		offer = Offer{Reboot: e.MayReboot(ctx) == nil, Reason: waiting[0].Summary}
	}
	choice, err := choose(offer)
	switch {
	case err != nil:
		return choice, err
	case choice == Save:
		return choice, e.SaveAnswers(ctx)
	case choice == Reboot:
		return choice, e.Reboot(ctx, report)
	}
	return choice, nil
}
