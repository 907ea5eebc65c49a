package bundle

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ibwizard/exec"
)

// Recording is every question that was put to one host, with its answer, in order.
type Recording struct {
	Host  string    `json:"host"`
	Time  time.Time `json:"time"`
	Reads []Reading `json:"reads"`
}

// Reading is one question and its answer.
type Reading struct {
	Request  exec.Request  `json:"request"`
	Response exec.Response `json:"response"`
}

// Recorder is a machine that notes what is read from it.
type Recorder struct {
	exec.Machine
	mutex sync.Mutex
	reads []Reading
	// exchanges counts the messages to devices.
	exchanges atomic.Int32
}

// maxExchanges keeps the bundle of two hosts in a large fabric within MaxSize.
const maxExchanges = 20_000

// Read implements Machine.
func (r *Recorder) Read(ctx context.Context, request exec.Request) exec.Response {
	if request.Exchange != nil && r.exchanges.Add(1) > maxExchanges {
		return unknown(request)
	}
	response := r.Machine.Read(ctx, request)
	r.mutex.Lock()
	defer r.mutex.Unlock()
	r.reads = append(r.reads, Reading{request, response})
	return response
}

// Recording returns what has been read so far.
func (r *Recorder) Recording() Recording {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	return Recording{Host: r.Name(), Time: r.Now().UTC(), Reads: slices.Clone(r.reads)}
}
