package exec

import (
	"context"
	"slices"
	"sync"
	"time"
)

// Recording is every question that was put to one host, with its answer, in order.
type Recording struct {
	Host  string    `json:"host"`
	Time  time.Time `json:"time"`
	Reads []Reading `json:"reads"`
}

// Reading is one question and its answer.
type Reading struct {
	Request  Request  `json:"request"`
	Response Response `json:"response"`
}

// Recorder is a machine that notes what is read from it.
type Recorder struct {
	Machine
	mutex sync.Mutex
	reads []Reading
}

// Read implements Machine.
func (r *Recorder) Read(ctx context.Context, request Request) Response {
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

// Replay is a recorded host. A question asked several times gets its answers in turn, then the last one again.
type Replay struct {
	readOnly
	time    time.Time
	mutex   sync.Mutex
	answers map[string][]Response
}

// NewReplay brings a recording to life.
func NewReplay(recording Recording) *Replay {
	replay := &Replay{readOnly: readOnly{Clean(recording.Host)}, time: recording.Time, answers: map[string][]Response{}}
	for _, reading := range recording.Reads {
		key := reading.Request.key()
		replay.answers[key] = append(replay.answers[key], reading.Response)
	}
	return replay
}

// Now implements Clock.
func (r *Replay) Now() time.Time { return r.time }

// Read implements Machine.
func (r *Replay) Read(_ context.Context, request Request) Response {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	key := request.key()
	answers := r.answers[key]
	if len(answers) == 0 {
		return unknown(request)
	}
	if len(answers) > 1 {
		r.answers[key] = answers[1:]
	}
	return answers[0]
}
