package exec_test

import (
	"context"
	"sync"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
)

// meetingHost lets no command end before all four have started.
type meetingHost struct {
	*pairHost
	arrived *sync.WaitGroup
}

func (h meetingHost) Apply(_ context.Context, op exec.Op, _ exec.Sink) exec.Output {
	h.arrived.Done()
	h.arrived.Wait()
	return exec.Output{Text: op.Shell()}
}

func TestPairsThatRunTogetherOverlapAndKeepTheirOrder(t *testing.T) {
	host := meetingHost{new(pairHost), new(sync.WaitGroup)}
	host.arrived.Add(4)
	pair := func(name string) exec.Pair {
		return exec.Pair{Server: exec.End{Command: exec.Run("serve", name)}, Client: exec.End{Command: exec.Run("call", name)}}
	}
	var got []string
	change := exec.Change{Op: exec.Together{pair("a"), pair("b")}, Check: func(output exec.Output) error {
		got = []string{output.Text, output.Server.Text, output.Next.Text, output.Next.Server.Text}
		return nil
	}}
	applier := exec.Applier{Machines: []exec.Machine{host}, Output: func(int, exec.Line) {}}
	check.Must(t, applier.Apply(t.Context(), change))
	check.Equal(t, "outputs", got, []string{"call a", "serve a", "call b", "serve b"})
	check.Equal(t, "shell", change.Shell(), "serve a & serve b & sleep 2; call a & call b & wait")
}
