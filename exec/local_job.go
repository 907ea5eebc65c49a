package exec

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

func startJob(ctx context.Context, local *Local, job Job, sink Sink) Output {
	steady := context.WithoutCancel(ctx)
	view := NewView(steady, local).Live()
	if record, err := ReadJob(view, job.Name); err == nil && record.Running {
		if job.Exclusive {
			return Output{Err: Fail(fmt.Errorf("%s is already running", record.Job.Title))}
		}
		return Output{}
	}
	record := JobRecord{Job: job, BootID: view.BootID(), Started: time.Now().UTC()}
	err := writeFile(jobOutput(job.Name), nil, 0o644)
	if err == nil {
		err = Save(ctx, local, JobFile(job.Name), record, 0o644)
	}
	if err != nil {
		return Output{Err: Fail(err)}
	}
	if err := launchJob(steady, view, job); err != nil {
		// With a result on record, a process that comes late runs nothing.
		record.Result = &Output{Err: Fail(err)}
		return Output{Err: Fail(errors.Join(err, Save(ctx, local, JobFile(job.Name), record, 0o644)))}
	}
	if !job.Exclusive {
		return Output{}
	}
	return followJob(ctx, local, job.Name, sink)
}

// launchJob prefers a transient unit: logind can be set to kill all of a session's processes when it ends.
func launchJob(ctx context.Context, view View, job Job) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	started := func() bool {
		record, _ := Load[JobRecord](view, JobFile(job.Name))
		return record.PID != 0
	}
	if view.Exists("/run/systemd/system") {
		unit := Run("systemd-run", "--quiet", "--collect", "--description=ibwizard: "+job.Title,
			"--property=KillMode=mixed", "--property=TimeoutStopSec=900", "--setenv=PATH="+searchPath(), self, JobCommand, job.Name)
		if runCommand(ctx, unit, Discard).Failed() == nil && view.Await(jobStartLimit/2, started) {
			return nil
		}
	}
	cmd, err := prepare(ctx, Run(self, JobCommand, job.Name))
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }() // the job stores its own result
	if !view.Await(jobStartLimit, started) {
		return errors.New("the job did not start")
	}
	return nil
}

func followJob(ctx context.Context, local *Local, name string, sink Sink) Output {
	file, err := os.Open(jobOutput(name))
	if err != nil {
		return Output{Err: Fail(err)}
	}
	defer file.Close()
	view, tail, collector := NewView(ctx, local).Live(), fileTail{file: file}, &Collector{Sink: sink}
	for {
		record, err := ReadJob(view, name)
		tail.drain(func(data []byte, _ int64) { _, _ = collector.Write(data) })
		switch {
		case err != nil:
			return Output{Err: Fail(err)}
		case record.Result != nil:
			record.Result.Text = collector.Finish()
			return *record.Result
		case !record.Running:
			return Output{Text: collector.Finish(), Err: Fail(errors.New("the job ended without a result"))}
		case !view.Sleep(4 * tailInterval):
			return Output{Err: Fail(ctx.Err())}
		}
	}
}

// RunJob is the detached process. It runs the stored command, answers its questions and records how it ended.
func RunJob(ctx context.Context, name string) error {
	// Caught, not ignored: a child would inherit "ignore".
	signal.Notify(make(chan os.Signal, 1), unix.SIGHUP, unix.SIGINT, unix.SIGTERM, unix.SIGPIPE)
	ctx = context.WithoutCancel(ctx)
	local := &Local{}
	file, err := os.OpenFile(jobOutput(name), os.O_RDWR|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	// Two launchers can race; only one of their processes may run the command.
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		return err
	}
	record, err := Load[JobRecord](NewView(ctx, local), JobFile(name))
	if err != nil || record.PID != 0 || record.Result != nil {
		return err
	}
	record.PID = os.Getpid()
	if err := Save(ctx, local, JobFile(name), record, 0o644); err != nil {
		return err
	}
	if record.Job.Exclusive {
		defer inhibitShutdown(ctx, record.Job.Title)()
	}
	result := runAnswering(ctx, record.Job, file)
	record.Result = &result
	return Save(ctx, local, JobFile(name), record, 0o644)
}

// inhibitShutdown asks logind to hold a reboot back. Not every system honours it.
func inhibitShutdown(ctx context.Context, why string) (release func()) {
	const longerThanAnyJob = 24 * time.Hour
	ctx, release = context.WithCancel(ctx)
	hold := Run("systemd-inhibit", "--what=shutdown:sleep", "--who=ibwizard", "--why="+why, "sleep", "infinity")
	go runCommand(ctx, hold.Within(longerThanAnyJob), Discard)
	return release
}

func runAnswering(ctx context.Context, job Job, file *os.File) Output {
	cmd, err := prepare(ctx, job.Command)
	if err != nil {
		return Output{Err: Fail(err)}
	}
	cmd.Stdout, cmd.Stderr = file, file
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return Output{Err: Fail(err)}
	}
	if job.Prompt == "" {
		_ = stdin.Close() // or a question would wait for ever
	}
	answerer, collector := &Answerer{Job: job}, &Collector{Sink: Discard}
	output := outputOf(followUntilExit(cmd, file, func(data []byte, _ int64) {
		_, _ = collector.Write(data)
		if answer := answerer.Hear(string(data)); answer != "" {
			_, _ = io.WriteString(stdin, answer) // a dead command asks nothing
		}
	}))
	output.Text = collector.Finish()
	return output
}

// Answerer replies to a job's questions. It agrees to each expected one once.
type Answerer struct {
	Job   Job
	heard string
}

// Hear takes more output, and returns the line to send, if a question is open.
func (a *Answerer) Hear(output string) string {
	a.heard += output
	a.heard = a.heard[max(0, len(a.heard)-maxLineLength):]
	if a.Job.Prompt == "" || !strings.HasSuffix(a.heard, a.Job.Prompt) {
		return ""
	}
	question := a.heard
	a.heard = ""
	for i, pattern := range a.Job.Agree {
		if expected, _ := regexp.MatchString(pattern, question); expected {
			a.Job.Agree = slices.Delete(slices.Clone(a.Job.Agree), i, i+1)
			return "y\n"
		}
	}
	return "n\n"
}
