package cli

import (
	"context"

	"github.com/spf13/cobra"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/recipes"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/plain"
)

func (a *App) useCommand() *cobra.Command {
	cmd := command("use [TOPIC]", text.F("Print lines that put the link to work: %s", text.Series(recipes.Topics())), 0, 1, a.use)
	cmd.ValidArgsFunction = cobra.FixedCompletions(recipes.Topics(), cobra.ShellCompDirectiveNoFileComp)
	return cmd
}

func (a *App) use(ctx context.Context, args []string) error {
	var topics []string
	for _, typed := range args {
		topic, err := recipes.ParseTopic(typed)
		if err != nil {
			return err
		}
		topics = append(topics, topic)
	}
	config := a.config()
	config.UI = &plain.UI{In: a.In, Out: a.Err, Look: a.look()} // the output may go to a shell
	return a.with(ctx, config, nil, func(e *engine.Engine) error {
		written := e.Recipes(ctx, topics...)
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if len(topics) > 0 && !written[0].Works() {
			a.exitCode = survey.ExitOpen
		}
		a.showRecipes(written, len(topics) > 0)
		return nil
	})
}

func (a *App) showRecipes(written []recipes.Recipe, named bool) {
	if a.flags.from != "" {
		for i := range written {
			written[i].Command += " " + exec.Quote("--from", a.flags.from)
		}
	}
	switch {
	case a.flags.json:
		document := plain.NewDocument(survey.Report{}, nil)
		document.Recipes = plain.NewRecipes(written)
		a.emit(document)
	case !named:
		a.printListing(a.text().Topics(written))
	case a.simulated:
		a.printListing(append([]string{"# " + text.T("These hosts are simulated. Do not paste this.")}, written[0].Script()...))
	default:
		a.printListing(written[0].Script())
	}
}
