package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ibwizard/exec/state"
)

var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n\n", "\n.PP\n")

// manPage is one page for all commands, made from their own help.
func manPage(root *cobra.Command, version string) string {
	var page strings.Builder
	section := func(title string) { fmt.Fprintf(&page, ".SH %s\n", title) }
	entry := func(term, text string) {
		fmt.Fprintf(&page, ".TP\n\\fB%s\\fR\n\\&%s\n", roffEscapes.Replace(term), roffEscapes.Replace(text))
	}

	fmt.Fprintf(&page, ".TH IBWIZARD 1 \"\" \"ibwizard %s\" \"ibwizard manual\"\n", version)
	fmt.Fprintf(&page, ".SH NAME\nibwizard \\- %s\n.SH SYNOPSIS\n.B ibwizard\n[COMMAND] [OPTIONS]\n", root.Short)
	fmt.Fprintf(&page, ".SH DESCRIPTION\n%s\n", roffEscapes.Replace(root.Long))
	section("COMMANDS")
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() {
			entry(cmd.Use, cmd.Short)
		}
	}
	section("OPTIONS")
	listed := map[string]bool{"help": true}
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if argument, usage := pflag.UnquoteUsage(flag); !flag.Hidden && !listed[flag.Name] {
				listed[flag.Name] = true
				entry(strings.TrimSpace("--"+flag.Name+" "+argument), usage)
			}
		})
	}
	section("EXIT STATUS")
	entry("0", "every step is ok, warn, skipped or unknown")
	entry("1", "a step is todo, blocked or failed; for doctor, there is a finding of severity error")
	entry("2", "bad input, or a refusal: the refusing step changed nothing")
	entry("3", "waiting for a reboot")
	section("FILES")
	entry(state.Dir, "the undo journal, firmware backups, measurements and the lock")
	entry(state.LogDir, "a transcript of each run that changed or measured something")
	fmt.Fprintf(&page, ".SH EXAMPLES\n.nf\n%s\n.fi\n", roffEscapes.Replace(root.Example))
	return page.String()
}
