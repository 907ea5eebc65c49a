package local

import (
	"context"
	"errors"
	"os"
	"time"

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
