package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"ibwizard/exec/text"
)

// usageTemplate is cobra's own, with its words passed through exec/text.
const usageTemplate = `{{(headings).usage}}{{if .Runnable}}
  {{useLine .}}{{end}}{{if .HasAvailableSubCommands}}
  {{.CommandPath}} {{(headings).command}}{{end}}{{if .HasExample}}

{{(headings).examples}}
{{.Example}}{{end}}{{if .HasAvailableSubCommands}}

{{(headings).commands}}{{range .Commands}}{{if or .IsAvailableCommand (eq .Name "help")}}
  {{rpad .Name .NamePadding}} {{short .}}{{end}}{{end}}{{end}}{{if .HasAvailableLocalFlags}}

{{(headings).flags}}
{{flagUsages . | trimTrailingWhitespaces}}{{end}}{{if .HasAvailableSubCommands}}

{{moreHelp .}}{{end}}
`

const helpTemplate = `{{with long .}}{{. | trimTrailingWhitespaces}}

{{end}}{{if or .Runnable .HasSubCommands}}{{.UsageString}}{{end}}`

// longHelp leaves out cobra's own long texts, which it has only in English.
func longHelp(cmd *cobra.Command) string {
	if !cmd.HasParent() || text.Speaking() == text.English {
		return cmp.Or(cmd.Long, cmd.Short)
	}
	return shortHelp(cmd)
}

func init() {
	cobra.EnableCommandSorting = false
	cobra.AddTemplateFuncs(map[string]any{
		"headings": headings, "useLine": useLine, "long": longHelp, "short": shortHelp, "flagUsages": flagUsages, "moreHelp": moreHelp,
	})
}

func headings() map[string]string {
	return map[string]string{
		"usage": text.T("Usage:"), "examples": text.T("Examples:"), "commands": text.T("Available Commands:"), "flags": text.T("Flags:"),
		"command": text.T("[command]"),
	}
}

func useLine(cmd *cobra.Command) string {
	return strings.NewReplacer("[flags]", text.T("[flags]"), "[command]", text.T("[command]")).Replace(cmd.UseLine())
}

// shortHelp has the words for the commands that cobra adds.
func shortHelp(cmd *cobra.Command) string {
	switch {
	case cmd.Name() == "help":
		return text.T("Help about any command")
	case cmd.Name() == "completion":
		return text.T("Generate the autocompletion script for the specified shell")
	case cmd.Parent().Name() == "completion":
		return text.F("Generate the autocompletion script for %s", cmd.Name())
	}
	return cmd.Short
}

// flagUsages has the words for the flags that cobra adds.
func flagUsages(cmd *cobra.Command) string {
	flags := cmd.LocalFlags()
	if help := flags.Lookup("help"); help != nil {
		help.Usage = text.F("help for %s", cmd.Name())
	}
	if version := flags.Lookup("version"); version != nil {
		version.Usage = text.F("version for %s", cmd.Name())
	}
	if bare := flags.Lookup("no-descriptions"); bare != nil {
		bare.Usage = text.T("disable completion descriptions")
	}
	return flags.FlagUsages()
}

func moreHelp(cmd *cobra.Command) string {
	return text.F(`Use "%s [command] --help" for more information about a command.`, cmd.CommandPath())
}

func about() string {
	what := text.T(`ibwizard takes a Mellanox/NVIDIA ConnectX card from "just plugged in" to a measured link, ` +
		`and says why a port is not working.`)
	how := text.T("Without a command it opens the wizard, which draws the link and offers to set it all up. " +
		"Looking changes nothing, and every plan is shown.")
	return what + "\n\n" + how
}

func examples() string {
	example := func(command, purpose string) string { return fmt.Sprintf("  %-44s %s", command, purpose) }
	return strings.Join([]string{
		example("sudo ibwizard", text.T("set a host up")),
		example("sudo ibwizard doctor", text.T("learn why a port is not Active")),
		example("sudo ibwizard run bandwidth --peer HOST", text.T("measure the link to another host")),
		example("sudo ibwizard apply --yes --link-type ib", text.T("set up without questions")),
		example("ibwizard demo", text.T("try it with no card")),
	}, "\n")
}
