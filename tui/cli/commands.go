package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ibwizard/exec/text"
	"ibwizard/steps"
)

type handler func(ctx context.Context, args []string) error

func command(use, short string, least, most int, run handler) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, ValidArgsFunction: cobra.NoFileCompletions,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < least || len(args) > most {
				return steps.BadInput("usage: %s", useLine(cmd))
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return run(cmd.Context(), args) },
	}
}

func (a *App) commands() *cobra.Command {
	root := command("ibwizard", text.T("Set up, diagnose and measure ConnectX links"), 0, 0, a.wizard)
	root.Long, root.Example, root.Version = about(), examples(), a.Version
	root.SilenceErrors, root.SilenceUsage, root.Args = true, true, a.unknownCommand
	root.SetVersionTemplate(a.versionLine() + "\n")
	root.SetUsageTemplate(usageTemplate)
	root.SetHelpTemplate(helpTemplate)
	root.SetIn(a.In)
	root.SetOut(a.Out)
	root.SetErr(a.Err)
	root.SetFlagErrorFunc(explainFlag)
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		return pflag.NormalizedName(strings.ReplaceAll(strings.ToLower(name), "_", "-"))
	})

	status := command("status", text.T("Probe every step"), 0, 0, a.status)
	doctor := command("doctor", text.T("Say why a port is not Active, or is slow"), 0, 0, a.doctor)
	run := command("run STEP", text.F("Run one step, by name or number: %s", text.Series(a.stepNames())), 1, 1, a.run)
	apply := command("apply [FILE]", text.T("Run every step in order, with answers from flags or a YAML file"), 0, 1, a.apply)
	undo := command("undo [STEP]", text.T("Take back the last change, or a step's last change"), 0, 1, a.undo)
	keep := command("keep", text.T("Keep a change that would otherwise revert after a minute"), 0, 0, a.keep)
	report := command("report [FILE]", text.T("Write a support bundle of all that the probes read"), 0, 1, a.report)
	watch, fabric, use := a.watchCommand(), a.fabricCommand(), a.useCommand()
	root.AddCommand(status, doctor, watch, fabric, use, run, apply, undo, keep, report, a.demoCommand())
	root.AddCommand(a.hiddenCommands(root)...)

	run.ValidArgsFunction = cobra.FixedCompletions(a.stepNames(), cobra.ShellCompDirectiveNoFileComp)
	undo.ValidArgsFunction = run.ValidArgsFunction
	apply.ValidArgsFunction, report.ValidArgsFunction = nil, nil

	doctor.Flags().BoolVar(&a.flags.fix, "fix", false, text.T("fix what software can fix, cause after cause"))
	undo.Flags().BoolVar(&a.flags.list, "list", false, text.T("list the past actions with their diffs, and take nothing back"))
	report.Flags().BoolVar(&a.flags.redact, "redact", false, text.T("replace host names, addresses, GUIDs and serial numbers"))
	for _, cmd := range []*cobra.Command{status, doctor, use} {
		cmd.Flags().StringVar(&a.flags.from, "from", "",
			text.T("read a bundle, or a folder that holds sys/, at `PATH`, and run nothing"))
	}
	a.addFlags(root, status, doctor, watch, fabric, use, run, apply, undo, keep, report)
	return root
}

func (a *App) stepNames() []string {
	var names []string
	for _, step := range a.Steps {
		names = append(names, step.Describe().Name)
	}
	return names
}

func (a *App) unknownCommand(root *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	if slices.Contains(a.stepNames(), args[0]) {
		return steps.BadInput("%q is a step; did you mean `ibwizard run %s`?", args[0], args[0])
	}
	var names []string
	for _, cmd := range root.Commands() {
		if !cmd.Hidden {
			names = append(names, cmd.Name())
		}
	}
	unknown := text.Errorf("there is no command %q (see `ibwizard --help`)", args[0])
	return steps.BadInput("%v", steps.Suggest(unknown, args[0], names))
}
