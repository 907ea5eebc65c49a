package cli

import (
	"cmp"
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"ibwizard/exec"
	"ibwizard/exec/local"
	"ibwizard/exec/peer"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine/guard"
	"ibwizard/tui/look"
)

const langFlag = "--lang"

// takeLanguage takes --lang out of a command line. The help is written in it, so it is needed before the flags are parsed.
func takeLanguage(args []string) (rest []string, code string, err error) {
	rest = []string{}
	completing := len(args) > 0 && strings.HasPrefix(args[0], cobra.ShellCompRequestCmd)
	for i := 0; i < len(args); i++ {
		name, value, joined := strings.Cut(args[i], "=")
		if !strings.EqualFold(name, langFlag) || completing {
			rest = append(rest, args[i])
			continue
		}
		if !joined && i+1 < len(args) {
			i++
			value = args[i]
		}
		if code = languageOf(steps.Tidy(value)); code == "" {
			err = text.Errorf("--lang takes one of %s, and not %q", strings.Join(text.Languages(), ", "), value)
		}
	}
	return rest, code, err
}

// languageOf takes a code, a locale such as zh_CN.UTF-8, or a language's own name. It is empty for one without a catalogue.
func languageOf(typed string) string {
	typed = strings.ToLower(typed)
	if end := strings.IndexAny(typed, "_-.@"); end > 0 {
		typed = typed[:end]
	}
	return steps.First(text.Languages(), func(code string) bool {
		return typed == code || (len(typed) > len(code) && typed == strings.ToLower(text.NameOf(code)))
	})
}

// chooseLanguage goes by the flag, then by the choice on the screen, then by the locale. What programs read is always English.
func (a *App) chooseLanguage(args []string, flagged string) string {
	forPrograms := func(arg string) bool {
		return slices.Contains([]string{"--json", "--json=true", "--dot"}, strings.ToLower(arg))
	}
	runsItself := len(args) > 0 && slices.Contains([]string{exec.JobCommand, peer.ServeCommand, guard.RevertCommand}, args[0])
	switch {
	case runsItself || slices.ContainsFunc(args, forPrograms):
		return text.English
	case flagged != "":
		return flagged
	case !look.Detect(a.Getenv).Unicode:
		return text.English
	}
	remembered, _ := os.ReadFile(a.languageFile()) // most have never chosen
	locale := cmp.Or(a.Getenv("LC_ALL"), a.Getenv("LC_MESSAGES"), a.Getenv("LANG"))
	return cmp.Or(languageOf(strings.TrimSpace(string(remembered))), languageOf(locale), text.English)
}

// languageFile is empty without a home. Under sudo it is root's, so that no file of root's lands in the user's folder.
func (a *App) languageFile() string {
	home, config := a.Getenv("HOME"), a.Getenv("XDG_CONFIG_HOME")
	if a.Getenv("SUDO_UID") != "" && os.Geteuid() == 0 {
		home, config = "/root", ""
	}
	if home == "" && config == "" {
		return ""
	}
	return path.Join(cmp.Or(config, path.Join(home, ".config")), "ibwizard", "language")
}

func (a *App) switchLanguage(ctx context.Context, code string) {
	text.Speak(code) // Run brings the first one back
	if file := a.languageFile(); file != "" {
		// Without the file, the language is only chosen again.
		new(local.Machine).Apply(ctx, exec.WriteFile{Path: file, Content: exec.Blob(code + "\n"), Mode: 0o644}, exec.Discard)
	}
}

// addLanguageFlag is for the help and the completions alone.
func addLanguageFlag(commands ...*cobra.Command) {
	for _, cmd := range commands {
		cmd.Flags().String("lang", "", text.F("speak this `LANGUAGE`: %s (default: the locale's)", text.Series(text.Languages())))
		_ = cmd.RegisterFlagCompletionFunc("lang", cobra.FixedCompletions(text.Languages(), cobra.ShellCompDirectiveNoFileComp)) // it was just added
	}
}
