package local

import (
	"context"
	"fmt"
	"os"
	"time"

	"ibwizard/exec"
)

// keeper adds a rule, and removes it when descriptor 3 ends. The kernel ends that when this process dies, in any manner.
// It is a shell and comes on its input, so that killing ibwizard by name does not take it along.
const keeper = `trap '' HUP INT TERM PIPE
has() { %s >/dev/null 2>&1; }
{
	has && exit
	%s >/dev/null || exit
	echo %s
	timeout --foreground -s KILL %d cat <&3
	%s >/dev/null || { has; test $? = 1; }
	exit
} </dev/null
`

// holdOpen returns once the rule is gone again.
func holdOpen(ctx context.Context, opening exec.Opening, sink exec.Sink) exec.Output {
	script, err := memoryFile(fmt.Appendf(nil, keeper,
		opening.Has.Shell(), opening.Open.Shell(), exec.Quote(exec.Opened), max(1, opening.Limit/time.Second), opening.Close.Shell()))
	if err != nil {
		return exec.Output{Err: exec.Fail(err)}
	}
	defer script.Close()
	watched, lifeline, err := os.Pipe()
	if err != nil {
		return exec.Output{Err: exec.Fail(err)}
	}
	defer watched.Close()
	defer lifeline.Close()

	// Only a firewall tool that hangs is stopped: while it opens, or while it closes.
	steady, giveUp := context.WithTimeout(context.WithoutCancel(ctx), opening.Limit+2*defaultCommandTimeout)
	defer giveUp()
	defer context.AfterFunc(ctx, func() {
		_ = lifeline.Close()
		if (exec.WallClock{}).Sleep(steady, defaultCommandTimeout) {
			giveUp()
		}
	})()
	cmd, err := prepare(steady, exec.Run("sh"))
	if err != nil {
		return exec.Output{Err: exec.Fail(err)}
	}
	cmd.Stdin, cmd.ExtraFiles = script, []*os.File{watched}
	collector := &exec.Collector{Sink: sink}
	output := outputOf(runDetachedFromOutput(steady, cmd, collector))
	output.Text = collector.Finish()
	return output
}
