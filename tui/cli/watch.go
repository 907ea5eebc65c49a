package cli

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/survey"
	"ibwizard/steps/engine/watch"
	"ibwizard/tui"
	"ibwizard/tui/plain"
)

// seconds is a flag's time: a number of seconds, or one with a unit such as 500ms.
type seconds struct{ value, least, most time.Duration }

func (s *seconds) Set(typed string) error {
	typed = strings.ToLower(steps.Tidy(typed))
	if _, err := strconv.ParseFloat(typed, 64); err == nil {
		typed += "s"
	}
	value, err := time.ParseDuration(typed)
	if err != nil || value < s.least || value > s.most {
		return text.Errorf("give seconds, from %g to %g", s.least.Seconds(), s.most.Seconds())
	}
	s.value = value
	return nil
}

func (*seconds) String() string { return "" }

func (*seconds) Type() string { return "SECONDS" }

func (a *App) watchCommand() *cobra.Command {
	const shortest, day = 100 * time.Millisecond, 24 * time.Hour
	interval, duration := seconds{time.Second, shortest, time.Hour}, seconds{0, shortest, day}
	cmd := command("watch", text.T("Show each port's traffic, errors and users as they change"), 0, 0, func(ctx context.Context, _ []string) error {
		return a.with(ctx, a.config(), nil, func(e *engine.Engine) error { return a.watch(ctx, e, interval.value, duration.value) })
	})
	cmd.Flags().Var(&interval, "interval", text.T("time between readings (default 1)"))
	cmd.Flags().Var(&duration, "duration", text.T("stop after this time (default: never; with --json, after one interval)"))
	return cmd
}

func (a *App) watch(ctx context.Context, e *engine.Engine, interval, duration time.Duration) error {
	overview := e.Glance(ctx)
	if len(overview.Ports) == 0 {
		return text.Error("there is no port to watch; `ibwizard status` says why")
	}
	monitor := e.Monitor(context.WithoutCancel(ctx), steps.NamedPorts.All(e.Given()))
	if a.flags.json {
		duration = cmp.Or(duration, interval)
	}
	limited := ctx
	if duration > 0 {
		var stop context.CancelFunc
		limited, stop = context.WithTimeout(ctx, duration)
		defer stop()
	}
	switch {
	case a.onScreen():
		err := tui.Watch(limited, tui.Watching{Monitor: monitor, Overview: overview, Interval: interval}, a.onTerminal(tui.Options{}))
		if errors.Is(err, limited.Err()) { // a watch has no other end
			return nil
		}
		return err
	case a.flags.json:
		follow(limited, monitor, interval, func([]watch.Port) bool { return true })
		document := plain.NewDocument(survey.Report{}, ctx.Err())
		document.Traffic = plain.NewTraffic(monitor.ReadAll())
		a.emit(document)
		return ctx.Err()
	}
	if !follow(limited, monitor, interval, a.printTraffic) && ctx.Err() == nil {
		a.printTraffic(monitor.ReadAll())
	}
	return nil
}

// follow reads until the context ends, or until a reading is not taken. It reports whether it has offered any.
func follow(ctx context.Context, monitor *watch.Monitor, interval time.Duration, take func([]watch.Port) bool) (offered bool) {
	monitor.Read()
	for (exec.WallClock{}).Sleep(ctx, interval) {
		if offered = true; !take(monitor.Read()) {
			break
		}
	}
	return offered
}

// printTraffic reports whether anybody still reads.
func (a *App) printTraffic(ports []watch.Port) bool {
	l, now := a.look(), time.Now().Format(time.TimeOnly)
	anyLink := len(steps.Where(ports, func(port watch.Port) bool { return port.Linked })) > 0
	var lines strings.Builder
	for _, port := range steps.Where(ports, func(port watch.Port) bool { return port.Linked || len(port.Changes) > 0 || !anyLink }) {
		parts := append([]string{now, l.WatchedPort(port), l.Rates(port)}, l.WatchedEvents(port)...)
		lines.WriteString(strings.Join(parts, "  ") + "\n")
	}
	_, err := a.Out.Write([]byte(lines.String()))
	return err == nil
}
