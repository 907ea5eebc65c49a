package local

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"strings"
	"time"

	"ibwizard/exec"
)

// keeper adds a rule, and removes it when descriptor 3 ends. The kernel ends that when this process dies, in any manner.
// It is a shell and comes on its input, so that killing ibwizard by name does not take it along.
const keeper = `trap '' HUP INT TERM PIPE
has() { %[1]s >/dev/null 2>&1; }
arm() { %[6]s >/dev/null 2>&1; }
disarm() { %[7]s >/dev/null 2>&1; }
{
	has && exit
	arm
	%[2]s >/dev/null || { status=$?; has || disarm; exit $status; }
	echo %[3]s
	timeout --foreground -s KILL %[4]d cat <&3
	%[5]s >/dev/null || { has; test $? = 1; } || exit
	disarm
	exit 0
} </dev/null
`

func keeperOf(opening exec.Opening) []byte {
	seconds := max(1, int(opening.Limit/time.Second))
	arm, disarm := closingTimer(opening, seconds)
	return fmt.Appendf(nil, keeper,
		opening.Has.Shell(), opening.Open.Shell(), exec.Quote(exec.Opened), seconds, opening.Close.Shell(), arm, disarm)
}

// closingTimer has systemd remove the rule if the keeper is killed too, as with all the processes of a session.
// Without systemd, its lines fail and do no harm.
func closingTimer(opening exec.Opening, seconds int) (arm, disarm string) {
	if opening.Expires {
		return ":", ":"
	}
	const keeperFirst = 10
	unit := "ibwizard-close-" + strings.ToLower(rand.Text())
	timer := []string{
		"systemd-run", "--quiet", "--collect", "--no-ask-password", "--unit=" + unit, "--description=ibwizard: close a test's port",
		fmt.Sprintf("--on-active=%d", seconds+keeperFirst), "--timer-property=AccuracySec=1s",
	}
	return exec.Quote(append(timer, opening.Close.Argv...)...), exec.Quote("systemctl", "--no-ask-password", "stop", unit+".timer")
}

// holdOpen returns once the rule is gone again.
func holdOpen(ctx context.Context, opening exec.Opening, sink exec.Sink) exec.Output {
	script, err := memoryFile(keeperOf(opening))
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
