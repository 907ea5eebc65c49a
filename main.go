// Command ibwizard takes a ConnectX card from "just plugged in" to a measured link.
package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/charmbracelet/x/term"

	"ibwizard/exec"
	"ibwizard/steps/checklist"
	"ibwizard/tui/cli"
	"ibwizard/tui/earlyterm"
)

// A release build sets these.
var version, commit string

func main() {
	earlyterm.Restore()
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	// A closed pipe must not end a plan halfway.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	app := &cli.App{
		Version: describeBuild(), Steps: checklist.Steps(), Machine: &exec.Local{}, Log: &exec.Log{Dir: exec.LogDir},
		In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv, Keyboard: term.IsTerminal(os.Stdin.Fd()),
	}
	if term.IsTerminal(os.Stdout.Fd()) {
		width, _, _ := term.GetSize(os.Stdout.Fd())
		app.Terminal, app.Width = app.Keyboard, cmp.Or(width, 80)
	}
	return app.Run(ctx, os.Args[1:])
}

func describeBuild() string {
	built := "unknown"
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				built = setting.Value[:min(12, len(setting.Value))]
			}
		}
	}
	return cmp.Or(version, "dev") + " (commit " + cmp.Or(commit, built) + ")"
}
