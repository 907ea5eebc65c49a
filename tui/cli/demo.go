package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
)

func (a *App) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use: "demo [NAME] [-- COMMAND...]", Short: text.T("Try the real wizard on a simulated host; it touches nothing"),
		Example:            "  ibwizard demo\n  ibwizard demo --list\n  ibwizard demo stuck -- doctor",
		DisableFlagParsing: true, DisableFlagsInUseLine: true,
		ValidArgsFunction: cobra.FixedCompletions(a.demoNames(), cobra.ShellCompDirectiveNoFileComp),
	}
	cmd.Flags().Bool("list", false, text.T("name the simulated hosts"))
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return a.demo(cmd.Context(), nil)
		}
		switch args[0] {
		case "-h", "--help":
			return cmd.Help()
		case "--list":
			for _, demo := range a.Demos {
				a.print(fmt.Sprintf("%-16s %s", demo.Name, text.T(demo.Description)))
			}
			return nil
		}
		return a.demo(cmd.Context(), args)
	}
	return cmd
}

func (a *App) demoNames() []string {
	var names []string
	for _, demo := range a.Demos {
		names = append(names, demo.Name)
	}
	return names
}

func (a *App) demo(ctx context.Context, args []string) error {
	if a.simulated {
		return steps.BadInput("this is the demo already")
	}
	index := 0
	if len(args) > 0 && !strings.HasPrefix(args[0], "-") {
		if index = slices.Index(a.demoNames(), strings.ToLower(args[0])); index < 0 {
			unknown := text.Errorf("there is no demo host %q (`ibwizard demo --list` names them; a command goes after --)", args[0])
			return steps.BadInput("%v", steps.Suggest(unknown, args[0], a.demoNames()))
		}
		args = args[1:]
	}
	inner := *a
	inner.Machine, inner.Log, inner.simulated = a.Demos[index].New(), nil, true
	words := append([]string{}, args...) // never nil, or cobra would read the real command line
	a.exitCode = inner.Run(ctx, slices.DeleteFunc(words, func(word string) bool { return word == "--" }))
	return nil
}

func reachSimulated(machine exec.Machine, target string) (exec.Machine, error) {
	if cabled, can := machine.(interface {
		Reach(target string) (exec.Machine, bool)
	}); can {
		if other, found := cabled.Reach(target); found {
			return other, nil
		}
	}
	return nil, text.Errorf("the demo reaches no real host, and has no %s; `ibwizard demo pair` has one named peer", target)
}
