package peer

import (
	"context"
	"errors"
	"io"
	"reflect"
	"sync"
	"testing"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/local"
)

// connect serves a machine over pipes. Closing the peer cuts both ways, and waits for the server to end.
func connect(t *testing.T, machine exec.Machine) *Machine {
	requests, toServer := io.Pipe()
	replies, toPeer := io.Pipe()
	var serving sync.WaitGroup
	serving.Go(func() { _ = Serve(t.Context(), machine, requests, toPeer) })
	peer := New("far", replies, toServer, func() error {
		defer serving.Wait()
		return errors.Join(toPeer.Close(), toServer.Close())
	})
	t.Cleanup(func() { check.Must(t, peer.Close()) })
	return peer
}

func TestPeerReadsSideBySide(t *testing.T) {
	m := exectest.NewRooted(t, new(local.Machine))
	view := exec.NewView(t.Context(), connect(t, m))
	var reads sync.WaitGroup
	for file, content := range map[string]string{"/text": "固件\n", "/binary": "\x00\xff", "/empty": ""} {
		m.Write(file, content)
		reads.Go(func() {
			text, err := view.Text(file)
			check.Equal(t, file, []any{text, err}, []any{content, nil})
		})
	}
	reads.Wait()
	check.Equal(t, "a missing file is known to be so", view.Lacks("/missing"), true)
}

type opCatcher struct {
	local.Machine
	caught chan exec.Op
}

func (c *opCatcher) Apply(_ context.Context, op exec.Op, _ exec.Sink) exec.Output {
	c.caught <- op
	return exec.Output{}
}

func TestEveryOperationCrossesUnchanged(t *testing.T) {
	catcher := &opCatcher{caught: make(chan exec.Op, 1)}
	peer := connect(t, catcher)
	command := exec.Command{Argv: []string{"a"}, Env: []string{"B=c"}, Stdin: exec.Blob{0}, Timeout: time.Second, Steady: true}
	for _, op := range []exec.Op{
		command,
		exec.WriteFile{Path: "f", Content: exec.Blob{0xff}, Mode: 0o600, Before: &exec.Blob{}},
		exec.RemoveFile{Path: "f", AndDir: true},
		exec.CopyIn{From: "a", Member: "b", To: "c", Data: exec.Blob{0}},
		exec.SetAttribute{Path: "f", Value: "v"},
		exec.Netlink{Action: exec.SetMTU, Link: "ib0", Value: "2044"},
		exec.Download{URL: "u", To: "f"},
		exec.Unpack{Archive: "a", To: "f"},
		exec.Job{Name: "n", Title: "t", Command: command, Prompt: "p", Agree: []string{"a"}, Exclusive: true},
		exec.FollowJob{Name: "n", Output: "log"},
		exec.Lock{Path: "f", Release: true},
		exec.Opening{Host: "h", Has: command, Open: command, Close: command, Limit: time.Second, Expires: true},
	} {
		check.Must(t, peer.Apply(t.Context(), op, exec.Discard).Failed())
		check.Equal(t, reflect.TypeOf(op).Name(), <-catcher.caught, op)
	}
	check.Equal(t, "a pair is unsupported",
		errors.Is(peer.Apply(t.Context(), exec.Pair{}, exec.Discard).Failed(), errors.ErrUnsupported), true)
}

func TestPeerStreamsOutputAndPassesACancelOn(t *testing.T) {
	peer := connect(t, exectest.NewRooted(t, new(local.Machine)))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	output := peer.Apply(ctx, exectest.Shell("echo $$; exec sleep 600"), func(exec.Line) { cancel() })
	check.Equal(t, "signal", output.Signal, "terminated")
	check.Equal(t, "the next command", peer.Apply(t.Context(), exec.Run("echo", "on"), exec.Discard), exec.Output{Text: "on\n"})
}

func TestLostConnectionIsUnknownAndStopsWhatRan(t *testing.T) {
	peer, pids := connect(t, exectest.NewRooted(t, new(local.Machine))), make(chan string, 1)
	applier := &exec.Applier{Machines: []exec.Machine{peer}, Output: func(_ int, line exec.Line) {
		pids <- line.Text
		go peer.Close()
	}}
	err := applier.Apply(t.Context(), exec.Change{Host: "far", Op: exectest.Shell("echo $$; exec sleep 600")})
	check.FailsWith(t, err, "the connection to far was lost")
	check.Equal(t, "it may have changed something", applier.Touched, true)
	exectest.AwaitDeath(t, <-pids)
	_, err = exec.NewView(t.Context(), peer).Text("/later")
	check.Equal(t, "a later read is unknown", errors.Is(err, exec.ErrUnknown), true)
}
