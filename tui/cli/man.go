package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"ibwizard/exec/state"
	"ibwizard/exec/text"
)

var roffEscapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "\n\n", "\n.PP\n")

// manPage is one page for all commands, made from their own help.
func manPage(root *cobra.Command, version string) string {
	var page strings.Builder
	section := func(title string) { fmt.Fprintf(&page, ".SH %s\n", title) }
	entry := func(term, meaning string) {
		fmt.Fprintf(&page, ".TP\n\\fB%s\\fR\n\\&%s\n", roffEscapes.Replace(term), roffEscapes.Replace(meaning))
	}

	fmt.Fprintf(&page, ".TH IBWIZARD 1 \"\" \"ibwizard %s\" \"%s\"\n", version, text.T("ibwizard manual"))
	section(text.T("NAME"))
	fmt.Fprintf(&page, "ibwizard \\- %s\n", root.Short)
	section(text.T("SYNOPSIS"))
	fmt.Fprintf(&page, ".B ibwizard\n%s\n", text.T("[COMMAND] [OPTIONS]"))
	section(text.T("DESCRIPTION"))
	fmt.Fprintf(&page, "%s\n", roffEscapes.Replace(root.Long))
	section(text.T("COMMANDS"))
	for _, cmd := range root.Commands() {
		if cmd.IsAvailableCommand() {
			entry(cmd.Use, shortHelp(cmd))
		}
	}
	section(text.T("OPTIONS"))
	listed := map[string]bool{"help": true}
	for _, cmd := range root.Commands() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if argument, usage := pflag.UnquoteUsage(flag); !flag.Hidden && !listed[flag.Name] {
				listed[flag.Name] = true
				entry(strings.TrimSpace("--"+flag.Name+" "+argument), usage)
			}
		})
	}
	section(text.T("EXIT STATUS"))
	entry("0", text.T("every step is ok, warn, skipped or unknown"))
	entry("1", text.T("a step is todo, blocked or failed; for doctor, there is a finding of severity error"))
	entry("2", text.T("bad input, or a refusal: the refusing step changed nothing"))
	entry("3", text.T("waiting for a reboot"))
	section(text.T("FILES"))
	entry(state.Dir, text.T("the undo journal, firmware backups, measurements and the lock"))
	entry(state.LogDir, text.T("a transcript of each run that changed or measured something"))
	section(text.T("EXAMPLES"))
	fmt.Fprintf(&page, ".nf\n%s\n.fi\n", roffEscapes.Replace(root.Example))
	return page.String()
}
