package local

import (
	"context"
	"os"
	osexec "os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
)

// fileOpening has a file for its rule.
func fileOpening(rule string) exec.Opening {
	return exec.Opening{
		Has: exec.Run("test", "-e", rule), Open: exec.Run("touch", rule), Close: exec.Run("rm", rule), Limit: time.Hour, Expires: true,
	}
}

func ruleExists(rule string) bool {
	_, err := os.Stat(rule)
	return err == nil
}

// holdBriefly ends an opening as soon as it is in force.
func holdBriefly(t *testing.T, opening exec.Opening, meanwhile func()) exec.Output {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	return holdOpen(ctx, opening, func(line exec.Line) {
		if line.Text == exec.Opened {
			meanwhile()
			cancel()
		}
	})
}

func TestAnOpeningEndsWithItsContextOrItsLimit(t *testing.T) {
	rule, wasOpen := filepath.Join(t.TempDir(), "a rule"), false
	opening := fileOpening(rule)
	check.Must(t, holdBriefly(t, opening, func() { wasOpen = ruleExists(rule) }).Failed())
	check.Equal(t, "open meanwhile, and afterwards", [2]bool{wasOpen, ruleExists(rule)}, [2]bool{true, false})

	opening.Limit = time.Second
	output := holdOpen(t.Context(), opening, exec.Discard)
	check.Equal(t, "output", output, exec.Output{Text: exec.Opened + "\n"})
	check.Equal(t, "open after the limit", ruleExists(rule), false)
}

func TestAnOpeningLeavesARuleThatWasThere(t *testing.T) {
	rule := filepath.Join(t.TempDir(), "rule")
	exectest.Put(t, rule, "the user's")
	check.Must(t, holdBriefly(t, fileOpening(rule), func() {}).Failed())
	check.Equal(t, "rule", exectest.ContentOf(rule), "the user's")
}

func TestAnOpeningFailsOnlyIfTheRuleIsNotAddedOrStays(t *testing.T) {
	rule := filepath.Join(t.TempDir(), "rule")
	refusal := exectest.Shell("echo refused >&2; exit 4")
	check.Must(t, holdBriefly(t, fileOpening(rule), func() { check.Must(t, os.Remove(rule)) }).Failed())

	opening := fileOpening(rule)
	opening.Open = refusal
	check.FailsWith(t, holdBriefly(t, opening, func() { t.Error("it said that it had opened") }).Failed(), "refused (exit 4)")

	opening = fileOpening(rule)
	opening.Close = refusal
	check.FailsWith(t, holdBriefly(t, opening, func() {}).Failed(), "refused")
}

func TestAnOpeningClosesWhenItsProgramIsKilled(t *testing.T) {
	const variable = "IBWIZARD_TEST_RULE"
	if rule := os.Getenv(variable); rule != "" {
		holdOpen(t.Context(), fileOpening(rule), exec.Discard)
		return
	}
	rule := filepath.Join(t.TempDir(), "rule")
	holder := osexec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	holder.Env = append(os.Environ(), variable+"="+rule)
	check.Must(t, holder.Start())
	check.Eventually(t, "the rule is there", func() bool { return ruleExists(rule) })
	check.Must(t, holder.Process.Kill())
	check.FailsWith(t, holder.Wait(), "killed")
	check.Eventually(t, "the rule is gone", func() bool { return !ruleExists(rule) })
}

func TestARuleThatDoesNotExpireHasATimerWhileItIsThere(t *testing.T) {
	dir := t.TempDir()
	timer, opening := filepath.Join(dir, "timer"), fileOpening(filepath.Join(dir, "rule"))
	for program, script := range map[string]string{"systemd-run": `echo "$@" >` + exec.Quote(timer), "systemctl": exec.Quote("rm", timer)} {
		check.Must(t, os.WriteFile(filepath.Join(dir, program), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	}
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	opening.Expires = false

	var armed string
	check.Must(t, holdBriefly(t, opening, func() { armed = exectest.ContentOf(timer) }).Failed())
	closesLater := strings.Contains(armed, "--on-active=3610") && strings.HasSuffix(armed, " rm "+filepath.Join(dir, "rule")+"\n")
	check.Equal(t, armed, closesLater, true)
	check.Equal(t, "a timer after the closing", ruleExists(timer), false)

	opening.Close = exec.Run("false")
	check.FailsWith(t, holdBriefly(t, opening, func() {}).Failed(), "exit 1")
	check.Equal(t, "a timer for the rule that stayed", ruleExists(timer), true)
}
