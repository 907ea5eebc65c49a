package exec

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
)

const listenerRow = "   0: 00000000:4853 00000000:0000 0A 00000000:00000000\n"

// pairHost has a server that listens only after the socket table has been read a few times, and a clock that never waits.
type pairHost struct {
	WallClock
	looks, clients atomic.Int32
	refusals       int32
	server         func(ctx context.Context) Output
}

const looksUntilListening = 3

func (*pairHost) Name() string { return "" }

func (*pairHost) Sleep(ctx context.Context, _ time.Duration) bool {
	runtime.Gosched()
	return WallClock{}.Sleep(ctx, time.Millisecond)
}

func (h *pairHost) Read(_ context.Context, request Request) Response {
	if request.Subject == "/proc/net/tcp" && h.looks.Add(1) >= looksUntilListening {
		return Response{Data: Blob(listenerRow)}
	}
	return Response{}
}

func (h *pairHost) Apply(ctx context.Context, op Op, sink Sink) Output {
	if op.Shell() == "server" {
		return h.server(ctx)
	}
	text := "measured"
	if h.clients.Add(1) <= h.refusals || (h.refusals == 0 && h.looks.Load() < looksUntilListening) {
		text = "refused"
	}
	sink(Line{Text: text})
	return Output{Text: text}
}

func untilStopped(ctx context.Context) Output {
	<-ctx.Done()
	return Output{Signal: "terminated"}
}

func (h *pairHost) run(t *testing.T, pair Pair) (Output, []string) {
	var shown transcript
	pair.Server.Command, pair.Client.Command = Run("server"), Run("client")
	applier := &Applier{Machines: []Machine{h}, Output: func(_ int, line Line) { shown.sink(line) }}
	return applier.runPair(t.Context(), pair), shown.lines
}

func TestClientWaitsForTheListenerAndTheServerIsStopped(t *testing.T) {
	for _, endless := range []bool{false, true} {
		output, _ := (&pairHost{server: untilStopped}).run(t, Pair{Port: 18515, Endless: endless})
		equal(t, "output", output, Output{Text: "measured", Server: &Output{Signal: "terminated"}})
	}
}

func TestNoClientRunsWithoutAServer(t *testing.T) {
	for name, server := range map[string]func(context.Context) Output{
		"it dies": func(context.Context) Output { return Output{Exit: 1} }, "it never listens": untilStopped,
	} {
		host := &pairHost{server: server}
		output, _ := host.run(t, Pair{Port: 5201})
		failsWith(t, output.Failed(), "the server did not start")
		equal(t, "clients when "+name, host.clients.Load(), 0)
	}
}

func TestClientTriesAgainUntilAManualServerIsThere(t *testing.T) {
	_, shown := (&pairHost{refusals: 3}).run(t, Pair{Server: End{Host: "far"}, Manual: true, RetryOn: "refused"})
	equal(t, "shown", shown, []string{"On far, run:", "server", "refused", "measured"})
}
