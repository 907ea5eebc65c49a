// Package peer is another host as an exec.Machine.
// It starts this program there over ssh, and sends it requests and operations as lines of JSON.
package peer

import (
	"context"
	"encoding/json"
	"io"
	"reflect"
	"sync"
	"sync/atomic"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// Machine is another host, on which this program serves.
type Machine struct {
	exec.WallClock
	name     string
	requests *sender
	hangUp   func() error
	lastID   atomic.Int64
	calls    sync.Map
	gone     chan struct{}
}

type call struct {
	sink  exec.Sink
	reply chan exec.Response
}

// New talks to Serve over a stream.
func New(name string, in io.Reader, out io.Writer, hangUp func() error) *Machine {
	peer := &Machine{name: name, requests: &sender{encoder: json.NewEncoder(out)}, hangUp: hangUp, gone: make(chan struct{})}
	go peer.receive(json.NewDecoder(in))
	return peer
}

func (p *Machine) receive(decoder *json.Decoder) {
	defer close(p.gone)
	for {
		var m message
		if decoder.Decode(&m) != nil {
			return
		}
		waiting, ok := p.calls.Load(m.ID)
		switch {
		case ok && m.Line != nil:
			waiting.(call).sink(exec.Line{Text: text.Clean(m.Line.Text), Partial: m.Line.Partial})
		case ok && m.Response != nil:
			p.calls.Delete(m.ID)
			waiting.(call).reply <- *m.Response
		}
	}
}

func (p *Machine) call(ctx context.Context, m message, sink exec.Sink) exec.Response {
	lost := exec.Response{Err: exec.FailAs(exec.ErrUnknown, text.F("the connection to %s was lost", p.name))}
	m.ID = int(p.lastID.Add(1))
	reply := make(chan exec.Response, 1)
	p.calls.Store(m.ID, call{sink, reply})
	defer p.calls.Delete(m.ID)
	if p.requests.send(m) != nil {
		return lost
	}
	// The reply still comes after a cancel, once the process over there has ended.
	defer context.AfterFunc(ctx, func() { _ = p.requests.send(message{ID: m.ID, Cancel: true}) })()
	select {
	case response := <-reply:
		return response
	case <-p.gone:
		if len(reply) > 0 { // it came just before the end
			return <-reply
		}
		return lost
	}
}

// Name implements Machine.
func (p *Machine) Name() string { return p.name }

// Read implements Machine.
func (p *Machine) Read(ctx context.Context, request exec.Request) exec.Response {
	return p.call(ctx, message{Request: &request}, exec.Discard)
}

// Apply implements Machine.
func (p *Machine) Apply(ctx context.Context, op exec.Op, sink exec.Sink) exec.Output {
	encoded, err := json.Marshal(op)
	if err != nil {
		return exec.Output{Err: exec.Fail(err)}
	}
	return p.call(ctx, message{OpType: reflect.TypeOf(op).Name(), Op: encoded}, sink).Outcome()
}

// Close ends the connection, and with it the program on the peer.
func (p *Machine) Close() error { return p.hangUp() }
