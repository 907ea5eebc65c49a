package steps

import (
	"context"
	"errors"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

func (e *Engine) ask(ctx context.Context, step string, question Question) error {
	option, _ := findOption(e.Options(), question.Option)
	place, _ := e.hosts[0].Self()
	question.Clean = func(text string) (string, error) {
		if Tidy(text) == "" {
			return "", nil
		}
		value, err := option.Clean(text, place)
		if err == nil && question.Check != nil {
			err = question.Check(value)
		}
		return value, err
	}

	var replies []string
	var err error
	if !e.Yes && !e.DryRun {
		replies, err = e.UI.Ask(ctx, question)
	} else if question.Recommended {
		replies = question.Default
	}
	if err != nil {
		return err
	}
	var values []string
	for _, reply := range replies {
		value, err := question.Clean(reply)
		if err != nil {
			return BadInput("%v", err)
		}
		if value != "" {
			values = append(values, value)
		}
	}
	return e.accept(ctx, step, question, values)
}

func (e *Engine) accept(ctx context.Context, step string, question Question, values []string) error {
	switch {
	case question.Option == OptionPeer && len(values) > 0:
		return e.joinPeer(ctx, values[0])
	case question.Option == OptionPort && slices.Equal(values, question.Default):
		values = nil // so that they go on following the links
	case question.Port != nil:
		values = []string{question.Port.ID.Qualified() + "=" + append(values, "")[0]}
	}
	e.note(step, question.Option, values...)
	return nil
}

func (e *Engine) note(step, option string, values ...string) {
	if e.answered[step] == nil {
		e.answered[step] = Answers{}
	}
	e.answered[step][option] = append(e.answered[step][option], values...)
}

// joinPeer adds a peer in mid-run, taking its lock too if this host's is held.
func (e *Engine) joinPeer(ctx context.Context, target string) error {
	if err := e.connect(ctx, target); err != nil {
		return err
	}
	e.look(ctx)
	if e.locked {
		return e.takeLocks(ctx)
	}
	return nil
}

// Confirm asks a yes-or-no question. It returns ErrDeclined for anything but yes.
func (e *Engine) Confirm(ctx context.Context, title, help string) error {
	reply, err := e.UI.Ask(ctx, Question{Form: YesOrNo, Title: title, Help: help, Default: []string{"false"}, Clean: parseSwitch})
	if err == nil && !slices.Equal(reply, []string{"true"}) {
		return ErrDeclined
	}
	return err
}

func (e *Engine) askConsent(ctx context.Context, step string, refusal *Refusal) error {
	err := e.Confirm(ctx, "Go on all the same?", Sentence(text.Clean(refusal.Message)))
	if errors.Is(err, ErrDeclined) {
		return refusal
	}
	if err == nil {
		e.note(step, refusal.Consent, "true")
	}
	return err
}

func (e *Engine) approve(ctx context.Context, env Env, plan exec.Plan) error {
	for _, change := range plan {
		if !change.Passive && !hostNamed(env.Hosts, change.Host).Root() {
			if change.Host != "" {
				return Refuse(needsRoot, "this plan needs root on %s; use --peer root@%[1]s, or allow sudo without a password there", change.Host)
			}
			return NeedsRoot("this plan")
		}
	}
	if !e.Yes {
		if err := e.UI.Approve(ctx); err != nil {
			return err
		}
	}
	var typed []string
	for _, change := range plan {
		if change.Confirm != "" && !slices.Contains(typed, change.Confirm) && (!e.Yes || (change.Insist && e.Terminal)) {
			if err := e.askWord(ctx, change); err != nil {
				return err
			}
			typed = append(typed, change.Confirm)
		}
	}
	return nil
}

func (e *Engine) askWord(ctx context.Context, change exec.Change) error {
	matches := func(typed string) (string, error) {
		if typed = Tidy(typed); typed != change.Confirm && typed != "" {
			return "", text.Errorf("type %s to go on, or nothing to stop", change.Confirm)
		}
		return typed, nil
	}
	reply, err := e.UI.Ask(ctx, Question{Form: TypeText, Title: text.F("Type %s to go on", change.Confirm), Help: text.Clean(change.Note), Clean: matches})
	if err == nil && (len(reply) != 1 || Tidy(reply[0]) != change.Confirm) {
		return ErrDeclined
	}
	return err
}

func hostNamed(hosts []*probe.Host, name string) *probe.Host {
	return hosts[max(0, slices.IndexFunc(hosts, func(host *probe.Host) bool { return host.Name() == name }))]
}
