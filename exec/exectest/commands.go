package exectest

import (
	"os"
	"strings"
	"sync"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
)

// Shell is the command that runs a script.
func Shell(script string, arguments ...string) exec.Command {
	return exec.Run(append([]string{"sh", "-c", script, "sh"}, arguments...)...)
}

// Transcript collects whole lines from any goroutine.
type Transcript struct {
	mutex sync.Mutex
	Lines []string
}

// Sink is an exec.Sink.
func (c *Transcript) Sink(line exec.Line) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if !line.Partial {
		c.Lines = append(c.Lines, line.Text)
	}
}

// AwaitDeath waits until a process is gone or a zombie: in a container, nothing may reap it.
func AwaitDeath(t testing.TB, pid string) {
	t.Helper()
	check.Eventually(t, "process "+pid+" is gone", func() bool {
		commandLine, _ := os.ReadFile("/proc/" + strings.TrimSpace(pid) + "/cmdline")
		return len(commandLine) == 0
	})
}
