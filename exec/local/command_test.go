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
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
)

func TestCommandOutcomes(t *testing.T) {
	for _, steady := range []bool{false, true} {
		run := func(command exec.Command) exec.Output {
			command.Steady = steady
			return apply(t, command)
		}
		check.Equal(t, "success", run(exectest.Shell(`echo $LC_ALL; echo two >&2; cat`)), exec.Output{Text: "C\ntwo\n"})
		check.FailsWith(t, run(exectest.Shell(`echo first; echo why; exit 3`)).Failed(), "why (exit 3)")
		check.FailsWith(t, run(exectest.Shell(`kill -9 $$`)).Failed(), "signal (killed)")
		check.Equal(t, "a missing program", exec.Missing(run(exec.Run("no-such-program")).Failed()), true)
		check.FailsWith(t, run(exec.Run()).Failed(), "empty command")
	}
}

func TestStdinCanBeOpenedTwice(t *testing.T) {
	command := exec.Run("cat", "/dev/stdin", "/dev/stdin")
	command.Stdin = exec.Blob("image")
	check.Equal(t, "output", apply(t, command).Text, "imageimage")
}

func TestWorkingFolderIsNeverOnThePath(t *testing.T) {
	t.Chdir(t.TempDir())
	check.Must(t, os.WriteFile("planted", []byte("#!/bin/sh\n"), 0o755))
	for _, path := range []string{"", "."} {
		t.Setenv("PATH", path)
		check.Equal(t, "exit of a script that calls it", apply(t, exectest.Shell("planted")).Exit, 127)
	}
}

// stubbornChild prints the id of a child that ignores SIGTERM. The parent makes a clean exit of one.
const stubbornChild = `trap '' TERM; sleep 600 >/dev/null 2>&1 & trap 'exit 0' TERM; echo $!; wait`

func TestTimeoutLeavesNoChild(t *testing.T) {
	for _, steady := range []bool{false, true} {
		command := exectest.Shell(stubbornChild).Within(500 * time.Millisecond)
		command.Steady = steady
		output := apply(t, command)
		check.FailsWith(t, output.Failed(), "did not finish in time")
		if output.Text != "" { // on a busy host it may not have come that far
			exectest.AwaitDeath(t, output.Text)
		}
	}
}

func TestCancelLeavesNoChild(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	output := new(Machine).Apply(ctx, exectest.Shell(stubbornChild), func(exec.Line) { cancel() })
	if output.Failed() == nil || output.TimedOut {
		t.Errorf("got %+v, want a failure other than a timeout", output)
	}
	exectest.AwaitDeath(t, output.Text)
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
	check.Equal(t, "outcome", []any{err, heard.String()}, []any{errStuck, "early"})
}

func TestSteadyCommandOutlastsACancel(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cancelled := filepath.Join(t.TempDir(), "cancelled")
	command := exectest.Shell(`echo started; until test -e "$1"; do sleep 0.05; done; sleep 0.1; echo finished`, cancelled)
	command.Steady = true
	output := new(Machine).Apply(ctx, command, func(exec.Line) {
		cancel()
		exectest.Put(t, cancelled, "")
	})
	check.Equal(t, "output", output, exec.Output{Text: "started\nfinished\n"})
}

func apply(t testing.TB, op exec.Op) exec.Output {
	return new(Machine).Apply(t.Context(), op, exec.Discard)
}
