package peer

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"reflect"
	"sync"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// message is one line between a Peer and Serve. Both ends are the same build, so it needs no version.
type message struct {
	ID int `json:"id"`

	Request *exec.Request   `json:"request,omitempty"`
	OpType  string          `json:"op_type,omitempty"`
	Op      json.RawMessage `json:"op,omitempty"`
	Cancel  bool            `json:"cancel,omitempty"`

	Line     *exec.Line     `json:"line,omitempty"`
	Response *exec.Response `json:"response,omitempty"`
}

func decodeOp(m message) (exec.Op, error) {
	for _, op := range []exec.Op{
		exec.Command{}, exec.WriteFile{}, exec.RemoveFile{}, exec.CopyIn{}, exec.SetAttribute{}, exec.Netlink{}, exec.Download{}, exec.Unpack{}, exec.Job{}, exec.FollowJob{}, exec.Lock{},
	} {
		if kind := reflect.TypeOf(op); kind.Name() == m.OpType {
			value := reflect.New(kind)
			err := json.Unmarshal(m.Op, value.Interface())
			return value.Elem().Interface().(exec.Op), err
		}
	}
	return nil, text.Errorf("operation %q: %w", m.OpType, errors.ErrUnsupported)
}

// sender lets many goroutines write whole messages.
type sender struct {
	mutex   sync.Mutex
	encoder *json.Encoder
}

func (s *sender) send(m message) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.encoder.Encode(m)
}

// Serve offers a machine to a Peer. When the input ends, it stops all that it started.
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
