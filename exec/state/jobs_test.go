package state_test

import (
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/local"
	"ibwizard/exec/state"
)

func TestJobRunsOnlyWhileItsOwnProcessDoes(t *testing.T) {
	const itself = "ibwizard\x00" + exec.JobCommand + "\x00burn\x00"
	for name, test := range map[string]struct {
		record  state.JobRecord
		cmdline string
		running bool
	}{
		"starting":       {state.JobRecord{BootID: "now"}, "", true},
		"running":        {state.JobRecord{BootID: "now", PID: 9}, itself, true},
		"id reused":      {state.JobRecord{BootID: "now", PID: 9}, "sshd\x00", false},
		"ended":          {state.JobRecord{BootID: "now", PID: 9, Result: &exec.Output{}}, itself, false},
		"before a crash": {state.JobRecord{BootID: "earlier", PID: 9}, itself, false},
	} {
		m := exectest.NewRooted(t, new(local.Machine))
		m.Write("/proc/sys/kernel/random/boot_id", "now\n")
		m.Write("/proc/9/cmdline", test.cmdline)
		test.record.Job.Exclusive = true
		check.Must(t, state.Save(t.Context(), m, state.JobFile("burn"), test.record, 0o644))
		_, running := state.ExclusiveJob(m.View())
		check.Equal(t, name, running, test.running)
	}
}

func TestJobRecordOfFormat1IsRead(t *testing.T) {
	m := exectest.NewRooted(t, new(local.Machine))
	m.Write("/var/lib/ibwizard/jobs/burn.json", frozenJob)
	record, err := state.ReadJob(m.View(), "burn")
	check.Must(t, err)
	command := exec.Command{Argv: []string{"flint", "burn"}, Env: []string{"A=b"}, Stdin: exec.Blob("in"),
		Timeout: time.Second, Steady: true}
	check.Equal(t, "record", record, state.JobRecord{
		Job:    exec.Job{Name: "burn", Title: "burning", Command: command, Prompt: ": ", Agree: []string{"same"}, Exclusive: true},
		BootID: "b", Started: frozenTime, PID: 9,
		Result: &exec.Output{Text: "t", Exit: 1, Signal: "killed", TimedOut: true, Err: &exec.Failure{Kind: "no-space", Message: "full"}},
	})
}
