package peer

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"
	"time"

	"ibwizard/exec"
)

// Serve offers a machine to another host. When the input ends, it stops all that it started.
func Serve(ctx context.Context, machine exec.Machine, in io.Reader, out io.Writer) error {
	var running sync.WaitGroup
	defer running.Wait()
	ctx, stopAll := context.WithCancel(ctx)
	defer stopAll()
	replies, decoder := &sender{encoder: json.NewEncoder(out)}, json.NewDecoder(in)
	running.Go(func() { keepAlive(ctx, replies) })
	var cancels sync.Map
	for {
		var m message
		if err := decoder.Decode(&m); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if m.Cancel {
			if cancel, ok := cancels.Load(m.ID); ok {
				cancel.(context.CancelFunc)()
			}
			continue
		}
		callCtx, cancel := context.WithCancel(ctx)
		cancels.Store(m.ID, cancel)
		running.Go(func() {
			defer cancel()
			defer cancels.Delete(m.ID)
			// A failed write means that the other end is gone, which ends the input too.
			response := answer(callCtx, machine, m, func(line exec.Line) { _ = replies.send(message{ID: m.ID, Line: &line}) })
			_ = replies.send(message{ID: m.ID, Response: &response})
		})
	}
}

// keepAlive lets sshd notice a client that left while the link was down. Until then, this process would hold the lock.
func keepAlive(ctx context.Context, replies *sender) {
	const interval = 10 * time.Second
	for (exec.WallClock{}).Sleep(ctx, interval) && replies.send(message{}) == nil {
	}
}

func answer(ctx context.Context, machine exec.Machine, m message, sink exec.Sink) exec.Response {
	if m.Request != nil {
		return machine.Read(ctx, *m.Request)
	}
	op, err := decodeOp(m)
	if err != nil {
		return exec.Response{Err: exec.Fail(err)}
	}
	output := machine.Apply(ctx, op, sink)
	return exec.Response{Output: &output}
}
