package engine

import (
	"context"
	"errors"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/answers"
)

func (e *Engine) ask(ctx context.Context, step string, question steps.Question) error {
	option, _ := answers.Find(e.options(), question.Option)
	place, _ := e.hosts[0].Self()
	// It is offered, and never recommended: --yes connects to nobody.
	if last := lastPeer(e.hosts[0].View); question.Option == steps.OptionPeer && last != "" {
		question.Default = []string{last}
	}
	question.Clean = func(typed string) (string, error) {
		answer, err := readReply(question, option, typed, place)
		return answer.String(), err
	}
	var replies []string
	var err error
	if e.asksUser() && !e.guided && (e.config.Terminal || !question.OnlyInPerson) {
		replies, err = e.ui.Ask(ctx, question)
	} else if question.Recommended {
		replies = question.Default
	}
	if err != nil {
		return err
	}
	var said []steps.Answer
	for _, reply := range replies {
		answer, err := readReply(question, option, reply, place)
		if err != nil {
			return steps.BadInput("%v", err)
		}
		if answer.Value != nil {
			said = append(said, answer)
		}
	}
	return e.accept(ctx, step, question, said)
}

func (e *Engine) asksUser() bool { return !e.config.Yes && !e.config.DryRun }

// readReply takes an empty reply for a question that is left open.
func readReply(question steps.Question, option steps.Option, typed string, place exec.Self) (steps.Answer, error) {
	if steps.Tidy(typed) == "" {
		return steps.Answer{}, nil
	}
	answer, err := option.Read(typed, place)
	if err == nil && question.Accept != nil {
		err = question.Accept(answer)
	}
	if err == nil && question.Check != nil {
		err = question.Check(answer.String())
	}
	return answer, err
}

func (e *Engine) accept(ctx context.Context, step string, question steps.Question, said []steps.Answer) error {
	reply := steps.Sheet{question.Option: said}
	switch {
	case steps.Peer.Get(reply) != "":
		return e.joinPeer(ctx, steps.Peer.Get(reply))
	case question.Option == steps.OptionPort && slices.Equal(steps.NamedPorts.All(reply), question.Default):
		said = nil // so that they go on following the links
	case question.Port != nil:
		own := steps.Answer{Port: question.Port.ID.Qualified()}
		if len(said) > 0 {
			own.Value = said[0].Value
		}
		said = []steps.Answer{own}
	}
	e.answered[step] = e.answered[step].With(question.Option, said...)
	return nil
}

// Confirm asks a yes-or-no question. It returns ErrDeclined for anything but yes.
func (e *Engine) Confirm(ctx context.Context, title, help string) error {
	reply, err := e.ui.Ask(ctx, steps.Question{Form: steps.YesOrNo, Title: title, Help: help, Default: []string{"false"}})
	if err == nil && !slices.Equal(reply, []string{"true"}) {
		return steps.ErrDeclined
	}
	return err
}

func (e *Engine) askConsent(ctx context.Context, step string, refusal *steps.Refusal) error {
	err := e.Confirm(ctx, text.T("Go on all the same?"), text.Clean(text.F("This was refused: %s.", refusal.Message)))
	if errors.Is(err, steps.ErrDeclined) {
		return refusal
	}
	if err == nil {
		e.answered[step] = e.answered[step].With(refusal.Consent, steps.Answer{Value: true})
	}
	return err
}
