package local

import (
	"context"
	"io"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"

	"ibwizard/exec"
	"ibwizard/exec/state"
)

// RunJob is the detached process. It runs the stored command, answers its questions and records how it ended.
func RunJob(ctx context.Context, name string) error {
	// Caught, not ignored: a child would inherit "ignore".
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGTERM, unix.SIGPIPE)
	ctx = context.WithoutCancel(ctx)
	local := &Machine{}
	file, err := os.OpenFile(state.JobOutput(name), os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	// Two launchers can race; only one of their processes may run the command.
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return err
	}
	record, err := state.Load[state.JobRecord](exec.NewView(ctx, local), state.JobFile(name))
	if err != nil || record.PID != 0 || record.Result != nil {
		return err
	}
	record.PID = os.Getpid()
	if err := state.Save(ctx, local, state.JobFile(name), record, 0o644); err != nil {
		return err
	}
	if record.Job.Exclusive {
		defer inhibitShutdown(ctx, record.Job.Title)()
	}
	result := runAnswering(ctx, record.Job, file)
	record.Result = &result
	return state.Save(ctx, local, state.JobFile(name), record, 0o644)
}

// inhibitShutdown asks logind to hold a reboot back. Not every system honours it.
func inhibitShutdown(ctx context.Context, why string) (release func()) {
	const longerThanAnyJob = 24 * time.Hour
	ctx, release = context.WithCancel(ctx)
	hold := exec.Run("systemd-inhibit", "--what=shutdown:sleep", "--who=ibwizard", "--why="+why, "sleep", "infinity")
	go runCommand(ctx, hold.Within(longerThanAnyJob), exec.Discard)
	return release
}

func runAnswering(ctx context.Context, job exec.Job, file *os.File) exec.Output {
	cmd, err := prepare(ctx, job.Command)
	if err != nil {
		return exec.Output{Err: exec.Fail(err)}
	}
	cmd.Stdout, cmd.Stderr = file, file
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return exec.Output{Err: exec.Fail(err)}
	}
	if job.Prompt == "" {
		_ = stdin.Close() // or a question would wait for ever
	}
	answerer, collector := &exec.Answerer{Job: job}, &exec.Collector{Sink: exec.Discard}
	output := outputOf(followUntilExit(cmd, file, func(data []byte, _ int64) {
		_, _ = collector.Write(data)
		if answer := answerer.Hear(string(data)); answer != "" {
			_, _ = io.WriteString(stdin, answer) // a dead command asks nothing
		}
	}))
	output.Text = collector.Finish()
	return output
}
