package engine

import (
	"context"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/answers"
)

// AskOption asks for an option, and takes the reply as if it had been a flag. An empty one takes the option back.
func (e *Engine) AskOption(ctx context.Context, option steps.Option) error {
	if option.Name == steps.OptionPeer {
		return e.AddPeer(ctx)
	}
	e.look(ctx)
	question := optionQuestion(option, e.given.Spelled()[option.Name])
	question.Clean = func(typed string) (string, error) {
		_, err := e.withOption(option, typed)
		return typed, err
	}
	reply, err := e.ui.Ask(ctx, question)
	if err != nil {
		return err
	}
	given, err := e.withOption(option, strings.Join(reply, ""))
	if err != nil {
		return err
	}
	before := e.given
	e.given = given
	if err := e.Validate(e.config.Steps...); err != nil {
		e.given = before
		return err
	}
	for _, said := range e.answered {
		delete(said, option.Name)
	}
	return nil
}

func optionQuestion(option steps.Option, now []string) steps.Question {
	flag := strings.TrimSpace("--" + option.Name + " " + option.Argument)
	question := steps.Question{
		Option: option.Name, Form: steps.TypeText, Title: text.F("%s: %s", flag, text.T(option.Help)),
		Help: text.T("Leave it empty for the default."), Default: []string{strings.Join(now, ", ")},
	}
	switch {
	case option.Argument == "":
		question.Form, question.Help = steps.YesOrNo, ""
	case strings.Contains(option.Argument, "|") && len(option.Values) > 0:
		question.Form, question.Help, question.Choices = steps.ChooseOne, "", []steps.Choice{{Label: text.T("The default")}}
		for _, value := range option.Values {
			question.Choices = append(question.Choices, steps.Choice{Value: value, Label: value})
		}
	case option.PerPort:
		question.Help = text.Paragraph(text.T("Put commas between the values of several ports."), question.Help)
	}
	return question
}

// withOption is what has been given, with other values for one option.
func (e *Engine) withOption(option steps.Option, typed string) (steps.Sheet, error) {
	given := e.given.Over(nil)
	delete(given, option.Name)
	if switchedOff := option.Argument == "" && typed == "false"; switchedOff || steps.Tidy(typed) == "" {
		return given, nil
	}
	values := []string{typed}
	if option.PerPort {
		values = perPort(option, steps.Tidy(typed))
	}
	place, _ := e.hosts[0].Self()
	sheet, err := answers.Read(e.options(), steps.Answers{option.Name: values}, place)
	if err != nil {
		return nil, err
	}
	return answers.WithLastingNames(sheet.Over(given), e.options(), e.hosts)
}

// perPort splits at commas, but not at those within a list such as 0-3,8.
func perPort(option steps.Option, typed string) (values []string) {
	for part := range strings.SplitSeq(typed, ",") {
		if continues := strings.HasSuffix(option.Argument, "LIST") && !strings.Contains(part, "="); continues && len(values) > 0 {
			values[len(values)-1] += "," + part
		} else {
			values = append(values, part)
		}
	}
	return values
}
