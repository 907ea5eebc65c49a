package exec

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"sync/atomic"
	"time"

	"ibwizard/exec/text"
)

// End is one half of a Pair.
type End struct {
	Host    string
	Command Command
}

// Pair is a server and a client that run together. Neither outlives it.
type Pair struct {
	Server, Client End
	// Port is the TCP port on which the server listens when it is ready; 0 if it has none.
	Port int
	// RetryOn restarts a client whose output holds this text, for a server whose readiness cannot be seen.
	RetryOn string
	// Manual servers are started by the user, on a host that is out of reach.
	Manual bool
	// Endless servers do not leave when the client does.
	Endless bool
	// Greeting is text that the client prints once connected. Without it in time, the client has hung.
	Greeting string
	// Patience is how long the Greeting may take, where that is not the usual time.
	Patience time.Duration
	// Openings are in force from before the server starts until both ends have stopped.
	Openings []Opening
}

const (
	serverStartLimit = 30 * time.Second
	serverExitLimit  = 3 * time.Second
	greetingLimit    = 20 * time.Second
	// ManualServerLimit is how long the user has to start a manual server.
	ManualServerLimit = 10 * time.Minute
)

// ErrNoGreeting means that a client hung in silence before it had connected.
var ErrNoGreeting = text.Error("the client never got an answer from the server")

// Shell implements Op.
func (p Pair) Shell() string { return around(p.Openings, p.bothEnds()) }

func (p Pair) bothEnds() string {
	lines := p.Lines()
	switch {
	case p.Manual:
		return lines[1]
	case p.Endless:
		return lines[0] + " & sleep 2; " + lines[1] + "; kill $!"
	}
	return lines[0] + " & sleep 2; " + lines[1]
}

// Lines gives the server's command and the client's.
func (p Pair) Lines() []string {
	server := p.Server.Command.Shell()
	if !p.Manual {
		server = onHost(p.Server.Host, server)
	}
	return []string{server, onHost(p.Client.Host, p.Client.Command.Shell())}
}

func (a *Applier) runPair(ctx context.Context, pair Pair) Output {
	return a.through(ctx, pair.Openings, func() Output { return a.runBothEnds(ctx, pair) })
}

func (a *Applier) runBothEnds(ctx context.Context, pair Pair) Output {
	client, err := a.machine(pair.Client.Host)
	if err != nil {
		return Output{Err: Fail(err)}
	}
	if pair.Manual {
		a.Output(0, Line{Text: text.F("On %s, run:", pair.Server.Host)})
		a.Output(0, Line{Text: pair.Server.Command.Shell()})
		return a.runClient(ctx, client, pair, ManualServerLimit)
	}
	server, err := a.machine(pair.Server.Host)
	if err != nil {
		return Output{Err: Fail(err)}
	}

	serverCtx, stopServer := context.WithCancel(ctx)
	defer stopServer()
	var served Output
	done := make(chan struct{})
	go func() {
		defer close(done)
		served = server.Apply(serverCtx, pair.Server.Command, a.pane(0))
	}()
	ended := func() bool {
		select {
		case <-done:
			return true
		default:
			return false
		}
	}

	// A test connection would use up a server that accepts only once, so watch the socket table.
	view := NewView(ctx, server).Live()
	ready := pair.Port == 0 && view.Sleep(time.Second)
	ready = ready || view.Await(serverStartLimit, func() bool { return ended() || view.Listening(pair.Port) })
	output := Output{Err: Fail(text.Error("the server did not start"))}
	if ready && !ended() {
		output = a.runClient(ctx, client, pair, serverStartLimit)
		if !pair.Endless {
			view.Await(serverExitLimit, ended)
		}
	}
	stopServer()
	<-done
	output.Server = &served
	return output
}

func (a *Applier) runClient(ctx context.Context, client Machine, pair Pair, patience time.Duration) Output {
	deadline := client.Now().Add(patience)
	sink := a.pane(1)
	for {
		output := runUntilGreeted(ctx, client, pair, sink)
		refused := pair.RetryOn != "" && strings.Contains(output.Text, pair.RetryOn)
		if !refused || client.Now().After(deadline) || !client.Sleep(ctx, time.Second) {
			return output
		}
		// Later attempts show only the lines that are new.
		sink = func(line Line) {
			if !strings.Contains(output.Text, line.Text) {
				a.Output(1, line)
			}
		}
	}
}

func runUntilGreeted(ctx context.Context, client Machine, pair Pair, sink Sink) Output {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var greeted atomic.Bool
	if pair.Greeting != "" {
		timer := time.AfterFunc(cmp.Or(pair.Patience, greetingLimit), func() {
			if !greeted.Load() {
				stop(ErrNoGreeting)
			}
		})
		defer timer.Stop()
	}
	output := client.Apply(ctx, pair.Client.Command, func(line Line) {
		if strings.Contains(line.Text, pair.Greeting) {
			greeted.Store(true)
		}
		sink(line)
	})
	if errors.Is(context.Cause(ctx), ErrNoGreeting) {
		output.Err = Fail(ErrNoGreeting)
	}
	return output
}
