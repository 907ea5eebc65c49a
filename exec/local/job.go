package local

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"time"

	"golang.org/x/sys/unix"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
)

func startJob(ctx context.Context, local *Machine, job exec.Job, sink exec.Sink) exec.Output {
	steady := context.WithoutCancel(ctx)
	view := exec.NewView(steady, local).Live()
	if record, err := state.ReadJob(view, job.Name); err == nil && record.Running {
		if job.Exclusive {
			return exec.Output{Err: exec.Fail(text.Errorf("%s is already running", record.Job.Title))}
		}
		return exec.Output{}
	}
	record := state.JobRecord{Job: job, BootID: view.BootID(), Started: time.Now().UTC()}
	err := writeFile(state.JobOutput(job.Name), nil, 0o644)
	if err == nil {
		err = state.Save(ctx, local, state.JobFile(job.Name), record, 0o644)
	}
	if err != nil {
		return exec.Output{Err: exec.Fail(err)}
	}
	if err := launchJob(steady, view, job); err != nil {
		// With a result on record, a process that comes late runs nothing.
		record.Result = &exec.Output{Err: exec.Fail(err)}
		return exec.Output{Err: exec.Fail(errors.Join(err, state.Save(ctx, local, state.JobFile(job.Name), record, 0o644)))}
	}
	if !job.Exclusive {
		return exec.Output{}
	}
	return followJob(ctx, local, job.Name, sink)
}

// launchJob prefers a transient unit: logind can be set to kill all of a session's processes when it ends.
func launchJob(ctx context.Context, view exec.View, job exec.Job) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	started := func() bool {
		record, _ := state.Load[state.JobRecord](view, state.JobFile(job.Name))
		return record.PID != 0
	}
	if view.Exists("/run/systemd/system") {
		unit := exec.Run("systemd-run", "--quiet", "--collect", "--description=ibwizard: "+job.Title,
			"--property=KillMode=mixed", "--property=TimeoutStopSec=900", "--setenv=PATH="+searchPath(), self, exec.JobCommand, job.Name)
		if runCommand(ctx, unit, exec.Discard).Failed() == nil && view.Await(state.JobStartLimit/2, started) {
			return nil
		}
	}
	cmd, err := prepare(ctx, exec.Run(self, exec.JobCommand, job.Name))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // the job stores its own result
	if !view.Await(state.JobStartLimit, started) {
		return text.Error("the job did not start")
	}
	return nil
}

func followJob(ctx context.Context, local *Machine, name string, sink exec.Sink) exec.Output {
	file, err := os.Open(state.JobOutput(name))
	if err != nil {
		return exec.Output{Err: exec.Fail(err)}
	}
	defer file.Close()
	view, tail, collector := exec.NewView(ctx, local).Live(), fileTail{file: file}, &exec.Collector{Sink: sink}
	for {
		record, err := state.ReadJob(view, name)
		tail.drain(func(data []byte, _ int64) { _, _ = collector.Write(data) })
		switch {
		case err != nil:
			return exec.Output{Err: exec.Fail(err)}
		case record.Result != nil:
			record.Result.Text = collector.Finish()
			return *record.Result
		case !record.Running:
			return exec.Output{Text: collector.Finish(), Err: exec.Fail(text.Error("the job ended without a result"))}
		case !view.Sleep(4 * tailInterval):
			return exec.Output{Err: exec.Fail(ctx.Err())}
		}
	}
}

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
