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
	t.Cleanup(func() { must(t, peer.Close()) })
	return peer
}

func TestPeerReadsSideBySide(t *testing.T) {
	m := newRooted(t)
	view := exec.NewView(t.Context(), connect(t, m))
	var reads sync.WaitGroup
	for file, content := range map[string]string{"/text": "固件\n", "/binary": "\x00\xff", "/empty": ""} {
		m.write(file, content)
		reads.Go(func() {
			text, err := view.Text(file)
			equal(t, file, []any{text, err}, []any{content, nil})
		})
	}
	reads.Wait()
	equal(t, "a missing file is known to be so", view.Lacks("/missing"), true)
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
		command, exec.WriteFile{"f", exec.Blob{0xff}, 0o600, blob("")}, exec.RemoveFile{"f", nil, true}, exec.CopyIn{"a", "b", "c", exec.Blob{0}}, exec.SetAttribute{"f", "v"},
		exec.Netlink{exec.SetMTU, "ib0", "2044"}, exec.Download{"u", "f"}, exec.Unpack{"a", "f"}, exec.Job{"n", "t", command, "p", []string{"a"}, true}, exec.FollowJob{"n", "log"}, exec.Lock{"f", true},
	} {
		must(t, peer.Apply(t.Context(), op, exec.Discard).Failed())
		equal(t, reflect.TypeOf(op).Name(), <-catcher.caught, op)
	}
	equal(t, "a pair is unsupported", errors.Is(peer.Apply(t.Context(), exec.Pair{}, exec.Discard).Failed(), errors.ErrUnsupported), true)
}

func TestPeerStreamsOutputAndPassesACancelOn(t *testing.T) {
	peer := connect(t, newRooted(t))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	output := peer.Apply(ctx, shell("echo $$; exec sleep 600"), func(exec.Line) { cancel() })
	equal(t, "signal", output.Signal, "terminated")
	equal(t, "the next command", peer.Apply(t.Context(), exec.Run("echo", "on"), exec.Discard), exec.Output{Text: "on\n"})
}

func TestLostConnectionIsUnknownAndStopsWhatRan(t *testing.T) {
	peer, pids := connect(t, newRooted(t)), make(chan string, 1)
	applier := &exec.Applier{Machines: []exec.Machine{peer}, Output: func(_ int, line exec.Line) {
		pids <- line.Text
		go peer.Close()
	}}
	err := applier.Apply(t.Context(), exec.Change{Host: "far", Op: shell("echo $$; exec sleep 600")})
	failsWith(t, err, "the connection to far was lost")
	equal(t, "it may have changed something", applier.Touched, true)
	awaitDeath(t, <-pids)
	_, err = exec.NewView(t.Context(), peer).Text("/later")
	equal(t, "a later read is unknown", errors.Is(err, exec.ErrUnknown), true)
}
