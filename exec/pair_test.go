package exec_test

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
)

const listenerRow = "   0: 00000000:4853 00000000:0000 0A 00000000:00000000\n"

// pairHost has a server that listens only after the socket table has been read a few times, and a clock that never waits.
type pairHost struct {
	exec.WallClock
	looks, clients atomic.Int32
	refusals       int32
	server         func(ctx context.Context) exec.Output
}

const looksUntilListening = 3

func (*pairHost) Name() string { return "" }

func (*pairHost) Sleep(ctx context.Context, _ time.Duration) bool {
	runtime.Gosched()
	return exec.WallClock{}.Sleep(ctx, time.Millisecond)
}

func (h *pairHost) Read(_ context.Context, request exec.Request) exec.Response {
	if request.Subject == "/proc/net/tcp" && h.looks.Add(1) >= looksUntilListening {
		return exec.Response{Data: exec.Blob(listenerRow)}
	}
	return exec.Response{}
}

func (h *pairHost) Apply(ctx context.Context, op exec.Op, sink exec.Sink) exec.Output {
	if op.Shell() == "server" {
		return h.server(ctx)
	}
	text := "measured"
	if h.clients.Add(1) <= h.refusals || (h.refusals == 0 && h.looks.Load() < looksUntilListening) {
		text = "refused"
	}
	sink(exec.Line{Text: text})
	return exec.Output{Text: text}
}

func untilStopped(ctx context.Context) exec.Output {
	<-ctx.Done()
	return exec.Output{Signal: "terminated"}
}

func (h *pairHost) run(t *testing.T, pair exec.Pair) (exec.Output, []string) {
	var shown exectest.Transcript
	pair.Server.Command, pair.Client.Command = exec.Run("server"), exec.Run("client")
	applier := &exec.Applier{Machines: []exec.Machine{h}, Output: func(_ int, line exec.Line) { shown.Sink(line) }}
	var result exec.Output
	keep := func(output exec.Output) error {
		result = output
		return nil
	}
	check.Must(t, applier.Apply(t.Context(), exec.Change{Op: pair, Check: keep}))
	return result, shown.Lines
}

func TestClientWaitsForTheListenerAndTheServerIsStopped(t *testing.T) {
	for _, endless := range []bool{false, true} {
		output, _ := (&pairHost{server: untilStopped}).run(t, exec.Pair{Port: 18515, Endless: endless})
		check.Equal(t, "output", output, exec.Output{Text: "measured", Server: &exec.Output{Signal: "terminated"}})
	}
}

func TestNoClientRunsWithoutAServer(t *testing.T) {
	for name, server := range map[string]func(context.Context) exec.Output{
		"it dies": func(context.Context) exec.Output { return exec.Output{Exit: 1} }, "it never listens": untilStopped,
	} {
		host := &pairHost{server: server}
		output, _ := host.run(t, exec.Pair{Port: 5201})
		check.FailsWith(t, output.Failed(), "the server did not start")
		check.Equal(t, "clients when "+name, host.clients.Load(), 0)
	}
}

func TestClientTriesAgainUntilAManualServerIsThere(t *testing.T) {
	_, shown := (&pairHost{refusals: 3}).run(t, exec.Pair{Server: exec.End{Host: "far"}, Manual: true, RetryOn: "refused"})
	check.Equal(t, "shown", shown, []string{"On far, run:", "server", "refused", "measured"})
}
