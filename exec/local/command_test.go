package local

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
)

func TestCommandOutcomes(t *testing.T) {
	for _, steady := range []bool{false, true} {
		run := func(command exec.Command) exec.Output {
			command.Steady = steady
			return apply(t, command)
		}
		equal(t, "success", run(shell(`echo $LC_ALL; echo two >&2; cat`)), exec.Output{Text: "C\ntwo\n"})
		failsWith(t, run(shell(`echo first; echo why; exit 3`)).Failed(), "why (exit 3)")
		failsWith(t, run(shell(`kill -9 $$`)).Failed(), "signal (killed)")
		equal(t, "a missing program", exec.Missing(run(exec.Run("no-such-program")).Failed()), true)
		failsWith(t, run(exec.Run()).Failed(), "empty command")
	}
}

func TestStdinCanBeOpenedTwice(t *testing.T) {
	command := exec.Run("cat", "/dev/stdin", "/dev/stdin")
	command.Stdin = exec.Blob("image")
	equal(t, "output", apply(t, command).Text, "imageimage")
}

func TestWorkingFolderIsNeverOnThePath(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, os.WriteFile("planted", []byte("#!/bin/sh\n"), 0o755))
	for _, path := range []string{"", "."} {
		t.Setenv("PATH", path)
		equal(t, "exit of a script that calls it", apply(t, shell("planted")).Exit, 127)
	}
}

// stubbornChild prints the id of a child that ignores SIGTERM. The parent makes a clean exit of one.
const stubbornChild = `trap '' TERM; sleep 600 >/dev/null 2>&1 & trap 'exit 0' TERM; echo $!; wait`

func TestTimeoutLeavesNoChild(t *testing.T) {
	for _, steady := range []bool{false, true} {
		command := shell(stubbornChild).Within(500 * time.Millisecond)
		command.Steady = steady
		output := apply(t, command)
		failsWith(t, output.Failed(), "did not finish in time")
		if output.Text != "" { // on a busy host it may not have come that far
			awaitDeath(t, output.Text)
		}
	}
}

func TestCancelLeavesNoChild(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	output := new(Machine).Apply(ctx, shell(stubbornChild), func(exec.Line) { cancel() })
	if output.Failed() == nil || output.TimedOut {
		t.Errorf("got %+v, want a failure other than a timeout", output)
	}
	awaitDeath(t, output.Text)
}

func TestProcessThatNoSignalEndsIsAbandoned(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	var heard strings.Builder
	woken, ended := make(chan struct{}), make(chan struct{})
	err := abandonIfStuck(ctx, time.Millisecond, &heard, func(out io.Writer) error {
		defer close(ended)
		fmt.Fprint(out, "early")
		cancel()
		<-woken
		fmt.Fprint(out, "late")
		return nil
	})
	close(woken)
	<-ended
	equal(t, "outcome", []any{err, heard.String()}, []any{errStuck, "early"})
}

func TestSteadyCommandOutlastsACancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cancelled := filepath.Join(t.TempDir(), "cancelled")
	command := shell(`echo started; until test -e "$1"; do sleep 0.05; done; sleep 0.1; echo finished`, cancelled)
	command.Steady = true
	output := new(Machine).Apply(ctx, command, func(exec.Line) {
		cancel()
		put(t, cancelled, "")
	})
	equal(t, "output", output, exec.Output{Text: "started\nfinished\n"})
}

const testPrompt = "(y/n) [n] : "

func TestAnswererAgreesOnlyToWhatIsExpectedAndOnce(t *testing.T) {
	job := exec.Job{Prompt: testPrompt, Agree: []string{"same version", "not failsafe"}}
	answerer := &exec.Answerer{Job: job}
	for _, turn := range [][2]string{
		{"It is the same ver", ""}, {"sion. Go on? (y/n) ", ""}, {"[n] : ", "y\n"},
		{"Erase the GUIDs? " + testPrompt, "n\n"},
		{"It is the same version. " + testPrompt, "n\n"},
		{"It is not failsafe. " + testPrompt, "y\n"},
	} {
		equal(t, turn[0], answerer.Hear(turn[0]), turn[1])
	}
	equal(t, "the job's own list", job.Agree, []string{"same version", "not failsafe"})
}

func TestJobCommandGetsItsAnswers(t *testing.T) {
	script := shell(`for question in expected other; do printf '%s %s' $question "$1"; read answer; echo "<$answer>"; done`, testPrompt)
	for prompt, want := range map[string]string{testPrompt: "expected <y>\nother <n>\n", "": "expected <>\nother <>\n"} {
		file, err := os.Create(filepath.Join(t.TempDir(), "log"))
		must(t, err)
		output := runAnswering(t.Context(), exec.Job{Command: script, Prompt: prompt, Agree: []string{"expected"}}, file)
		must(t, file.Close())
		equal(t, "output", strings.ReplaceAll(output.Text, testPrompt, ""), want)
	}
}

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
		m := newRooted(t)
		m.write("/proc/sys/kernel/random/boot_id", "now\n")
		m.write("/proc/9/cmdline", test.cmdline)
		test.record.Job.Exclusive = true
		must(t, state.Save(t.Context(), m, state.JobFile("burn"), test.record, 0o644))
		_, running := state.ExclusiveJob(m.view())
		equal(t, name, running, test.running)
	}
}
