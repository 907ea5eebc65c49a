package exec

import (
	"context"
	"errors"
	"io"
	"reflect"
	"sync"
	"testing"
	"time"
)

// connect serves a machine over pipes. Closing the peer cuts both ways, and waits for the server to end.
func connect(t *testing.T, machine Machine) *Peer {
	requests, toServer := io.Pipe()
	replies, toPeer := io.Pipe()
	var serving sync.WaitGroup
	serving.Go(func() { _ = Serve(t.Context(), machine, requests, toPeer) })
	peer := NewPeer("far", replies, toServer, func() error {
		defer serving.Wait()
		return errors.Join(toPeer.Close(), toServer.Close())
	})
	t.Cleanup(func() { must(t, peer.Close()) })
	return peer
}

func TestPeerReadsSideBySide(t *testing.T) {
	m := newRooted(t)
	view := NewView(t.Context(), connect(t, m))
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
	Local
	caught chan Op
}

func (c *opCatcher) Apply(_ context.Context, op Op, _ Sink) Output {
	c.caught <- op
	return Output{}
}

func TestEveryOperationCrossesUnchanged(t *testing.T) {
	catcher := &opCatcher{caught: make(chan Op, 1)}
	peer := connect(t, catcher)
	command := Command{Argv: []string{"a"}, Env: []string{"B=c"}, Stdin: Blob{0}, Timeout: time.Second, Steady: true}
	for _, op := range []Op{
		command, WriteFile{"f", Blob{0xff}, 0o600, blob("")}, RemoveFile{"f", nil, true}, CopyIn{"a", "b", "c", Blob{0}}, SetAttribute{"f", "v"},
		Netlink{SetMTU, "ib0", "2044"}, Download{"u", "f"}, Unpack{"a", "f"}, Job{"n", "t", command, "p", []string{"a"}, true}, FollowJob{"n"}, Lock{"f", true},
	} {
		must(t, peer.Apply(t.Context(), op, Discard).Failed())
		equal(t, reflect.TypeOf(op).Name(), <-catcher.caught, op)
	}
	equal(t, "a pair is unsupported", errors.Is(peer.Apply(t.Context(), Pair{}, Discard).Failed(), errors.ErrUnsupported), true)
}

func TestPeerStreamsOutputAndPassesACancelOn(t *testing.T) {
	peer := connect(t, newRooted(t))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	output := peer.Apply(ctx, shell("echo $$; exec sleep 600"), func(Line) { cancel() })
	equal(t, "signal", output.Signal, "terminated")
	equal(t, "the next command", peer.Apply(t.Context(), Run("echo", "on"), Discard), Output{Text: "on\n"})
}

func TestLostConnectionIsUnknownAndStopsWhatRan(t *testing.T) {
	peer, pids := connect(t, newRooted(t)), make(chan string, 1)
	applier := &Applier{Machines: []Machine{peer}, Output: func(_ int, line Line) {
		pids <- line.Text
		go peer.Close()
	}}
	err := applier.Apply(t.Context(), Change{Host: "far", Op: shell("echo $$; exec sleep 600")})
	failsWith(t, err, "the connection to far was lost")
	equal(t, "it may have changed something", applier.Touched, true)
	awaitDeath(t, <-pids)
	_, err = NewView(t.Context(), peer).Text("/later")
	equal(t, "a later read is unknown", errors.Is(err, ErrUnknown), true)
}
