package exec

import (
	"context"
	"encoding/json"
	"io"
	"reflect"
	"sync"
	"sync/atomic"
)

// Peer is another host, on which this program serves.
type Peer struct {
	WallClock
	name     string
	requests *sender
	hangUp   func() error
	lastID   atomic.Int64
	calls    sync.Map
	gone     chan struct{}
}

type call struct {
	sink  Sink
	reply chan Response
}

// NewPeer talks to Serve over a stream.
func NewPeer(name string, in io.Reader, out io.Writer, hangUp func() error) *Peer {
	peer := &Peer{name: name, requests: &sender{encoder: json.NewEncoder(out)}, hangUp: hangUp, gone: make(chan struct{})}
	go peer.receive(json.NewDecoder(in))
	return peer
}

func (p *Peer) receive(decoder *json.Decoder) {
	defer close(p.gone)
	for {
		var m message
		if decoder.Decode(&m) != nil {
			return
		}
		waiting, ok := p.calls.Load(m.ID)
		switch {
		case ok && m.Line != nil:
			waiting.(call).sink(Line{Text: Clean(m.Line.Text), Partial: m.Line.Partial})
		case ok && m.Response != nil:
			p.calls.Delete(m.ID)
			waiting.(call).reply <- *m.Response
		}
	}
}

func (p *Peer) call(ctx context.Context, m message, sink Sink) Response {
	lost := Response{Err: &Failure{Kind: Fail(ErrUnknown).Kind, Message: "the connection to " + p.name + " was lost"}}
	m.ID = int(p.lastID.Add(1))
	reply := make(chan Response, 1)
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
func (p *Peer) Name() string { return p.name }

// Read implements Machine.
func (p *Peer) Read(ctx context.Context, request Request) Response {
	return p.call(ctx, message{Request: &request}, Discard)
}

// Apply implements Machine.
func (p *Peer) Apply(ctx context.Context, op Op, sink Sink) Output {
	encoded, err := json.Marshal(op)
	if err != nil {
		return Output{Err: Fail(err)}
	}
	response := p.call(ctx, message{OpType: reflect.TypeOf(op).Name(), Op: encoded}, sink)
	output, err := required(response.Output, response.Err.orNil())
	if err != nil {
		output.Err = Fail(err)
	}
	return output
}

// Close ends the connection, and with it the program on the peer.
func (p *Peer) Close() error { return p.hangUp() }
