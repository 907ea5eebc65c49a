package cli

import (
	"errors"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/engine/answers"
)

// answerFlag collects an option's values as they were typed. The option itself parses them.
type answerFlag struct {
	option  steps.Option
	answers steps.Answers
}

func (f answerFlag) Set(value string) error {
	f.answers[f.option.Name] = append(f.answers[f.option.Name], value)
	return nil
}

func (answerFlag) String() string { return "" }

func (f answerFlag) Type() string {
	if f.option.Argument == "" {
		return "bool"
	}
	return f.option.Argument
}

// addFlags lets every command take every answer, and lists in its help only those that it uses.
func (a *App) addFlags(commands ...*cobra.Command) {
	options := answers.Options(a.Steps)
	defer addLanguageFlag(commands...)
	for _, cmd := range commands {
		set := cmd.Flags()
		set.SortFlags = false
		set.BoolVar(&a.flags.json, "json", false, text.T("print one JSON document, with progress on stderr"))
		set.BoolVar(&a.flags.plain, "plain", false, text.T("lines and prompts, with no cursor movement"))
		set.BoolVar(&a.flags.dryRun, "dry-run", false, text.T("print the plan, and change nothing"))
		set.BoolVarP(&a.flags.yes, "yes", "y", false, text.T("ask nothing: take the flags, then the recommended answers"))
		// A command's own flag stands in for an answer of that name.
		for _, option := range steps.Where(options, func(o steps.Option) bool { return set.Lookup(o.Name) == nil }) {
			flag := set.VarPF(answerFlag{option, a.flags.answers}, option.Name, "", text.T(option.Help))
			if option.Argument == "" {
				flag.NoOptDefVal = "true"
			}
			flag.Hidden = !uses(cmd, option)
			if !option.Path {
				_ = cmd.RegisterFlagCompletionFunc(option.Name, a.completion(option)) // the flag was just added
			}
		}
	}
}

// uses reports whether an answer matters to a command. All take ports and a peer, and only some run steps.
func uses(cmd *cobra.Command, option steps.Option) bool {
	runsSteps := cmd.Name() == "run" || cmd.Name() == "apply"
	return runsSteps || option.Name == steps.OptionPort || option.Name == steps.OptionPeer
}

func (a *App) completion(option steps.Option) cobra.CompletionFunc {
	return func(cmd *cobra.Command, _ []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
		values := option.Values
		if option.Name == steps.OptionPort {
			for _, port := range probe.NewHost(exec.NewView(cmd.Context(), a.Machine)).Ports() {
				values = append(values, port.Label())
			}
		}
		return values, cobra.ShellCompDirectiveNoFileComp
	}
}

func explainFlag(cmd *cobra.Command, err error) error {
	var unknown *pflag.NotExistError
	var lacking *pflag.ValueRequiredError
	var invalid *pflag.InvalidValueError
	var malformed *pflag.InvalidSyntaxError
	switch {
	case errors.As(err, &lacking):
		return steps.BadInput("flag needs an argument: --%s", lacking.GetFlag().Name)
	case errors.As(err, &invalid) && invalid.GetFlag().Value.Type() == "bool":
		return steps.BadInput("--%s takes true or false, and not %q", invalid.GetFlag().Name, invalid.GetValue())
	case errors.As(err, &invalid):
		return steps.BadInput("invalid argument %q for --%s: %v", invalid.GetValue(), invalid.GetFlag().Name, invalid.Unwrap())
	case errors.As(err, &malformed):
		return steps.BadInput("bad flag syntax: %s", malformed.GetSpecifiedFlag())
	case !errors.As(err, &unknown):
		return steps.BadInput("%v", err)
	}
	var names []string
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
	typed := "--" + unknown.GetSpecifiedName()
	shown := typed
	if short := unknown.GetSpecifiedShortnames(); short != "" {
		typed, shown = "--"+short, "-"+short
	}
	return steps.BadInput("%v", steps.Suggest(text.Errorf("unknown flag: %s (see `%s --help`)", shown, cmd.CommandPath()), typed, names))
}
