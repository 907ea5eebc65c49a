// Command ibwizard takes a ConnectX card from "just plugged in" to a measured link.
// This file joins the command line to the real host, the terminal and the demo hosts.
package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/charmbracelet/x/term"

	"ibwizard/exec"
	"ibwizard/exec/local"
	"ibwizard/exec/state"
	"ibwizard/fixtures"
	"ibwizard/steps/checklist"
	"ibwizard/tui/cli"
	"ibwizard/tui/earlyterm"
)

// A release build sets these.
var version, commit string

// demoPace lets a simulated second take half of one: slow enough to watch.
const demoPace = 500 * time.Millisecond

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
		Version: describeBuild(), Steps: checklist.Steps(), Machine: &local.Machine{}, Log: &state.Log{Dir: state.LogDir},
		In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Getenv: os.Getenv, Keyboard: term.IsTerminal(os.Stdin.Fd()),
	}
	for _, demo := range fixtures.Demos {
		app.Demos = append(app.Demos, cli.Demo{Name: demo.Name, Description: demo.Description, New: func() exec.Machine {
			host := demo.New()
			host.Pace = demoPace
			return host
		}})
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
