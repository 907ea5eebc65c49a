package bundle

import (
	"context"
	"encoding/json"
	"path"
	"reflect"
	"slices"
	"sync"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// Replay is a recorded host. It answers from the facts that the recording holds, however a question is put,
// and what they do not settle is unknown. A question asked several times gets its answers in turn, then the last again.
type Replay struct {
	readOnly
	time     time.Time
	dialects []Dialect
	paths    *recordedPaths
	// exact holds each question as it was put, and topics holds together those about one thing.
	exact  map[wording]*series
	topics map[string][]*series

	mutex sync.Mutex
	turns map[wording]int
	// given counts the bytes of all answers so far, since links can lead to one large answer by countless paths.
	given int
}

const maxGiven = 4 * MaxSize

// series is one question, with its answers in order.
type series struct {
	request exec.Request
	answers []*exec.Response
}

// longestRun is how many equal answers in a row are kept; two passes that do not wait get no more than this.
// A longer run comes from polling. It is cut short, so that a release which polls less often still sees the wait end.
const longestRun = 4

func (s *series) add(answer *exec.Response) {
	differs := func(earlier *exec.Response) bool { return !reflect.DeepEqual(earlier, answer) }
	if len(s.answers) < longestRun || slices.ContainsFunc(s.answers[len(s.answers)-longestRun:], differs) {
		s.answers = append(s.answers, answer)
	}
}

func (s *series) at(turn int) Reading {
	return Reading{s.request, *s.answers[min(turn, len(s.answers)-1)]}
}

// wording is a request without its limits, its timeouts and its environment.
type wording struct {
	kind            exec.ReadKind
	subject, detail string
}

func wordingOf(request exec.Request) wording {
	detail := request.Pattern
	if request.Command != nil {
		detail = digest(request.Command.Argv, request.Command.Stdin.SHA256())
	} else if e := request.Exchange; e != nil {
		detail = digest(e.Ioctl, e.Argument, e.Message)
	} else if request.Kind == exec.ReadModule {
		detail = digest(request.Offset, request.Limit)
	}
	return wording{request.Kind, request.Subject, detail}
}

func digest(parts ...any) string {
	encoded, _ := json.Marshal(parts) // plain data always encodes
	return exec.Blob(encoded).SHA256()
}

// NewReplay makes a machine of a recording. Without dialects, it knows nothing of any tool or device.
func NewReplay(recording Recording, dialects []Dialect) *Replay {
	reads := recording.Reads
	var implied []Reading
	for _, dialect := range dialects {
		if dialect.Implied != nil {
			implied = append(implied, dialect.Implied(reads)...)
		}
	}
	r := &Replay{
		readOnly: readOnly{text.Clean(recording.Host)}, time: recording.Time,
		dialects: dialects, paths: newRecordedPaths(reads, implied),
		exact: map[wording]*series{}, topics: map[string][]*series{}, turns: map[wording]int{},
	}
	for i := range reads {
		r.note(&reads[i])
	}
	for i := range implied {
		if r.exact[wordingOf(implied[i].Request)] == nil {
			r.note(&implied[i])
		}
	}
	return r
}

func (r *Replay) note(reading *Reading) {
	key := wordingOf(reading.Request)
	if r.exact[key] == nil {
		topic, _ := r.topicOf(reading.Request)
		r.exact[key] = &series{request: reading.Request}
		r.topics[topic] = append(r.topics[topic], r.exact[key])
	}
	r.exact[key].add(&reading.Response)
}

// An answerer derives an answer from what was recorded on the same topic.
type answerer func(asked exec.Request, recorded []Reading) (exec.Response, bool)

func (r *Replay) topicOf(request exec.Request) (string, answerer) {
	for _, dialect := range r.dialects {
		if dialect.Topic == nil {
			continue
		}
		if topic, known := dialect.Topic(request); known {
			return dialect.Name + " " + topic, dialect.Answer
		}
	}
	switch command := request.Command; {
	case isAboutPath(request.Kind):
		return pathTopic(r.paths.subjectOf(request)), r.answerAboutPath
	case request.Kind == exec.ReadKernelLog:
		return string(exec.ReadKernelLog), answerFromKernelLog
	case request.Kind == exec.ReadProgram:
		return "program " + path.Base(request.Subject), answerAboutProgram
	case command != nil && len(command.Argv) > 0:
		return "command " + digest(path.Base(command.Argv[0]), command.Argv[1:], command.Stdin.SHA256()), firstAnswer
	}
	return "", func(exec.Request, []Reading) (exec.Response, bool) { return exec.Response{}, false }
}

// Now implements Clock.
func (r *Replay) Now() time.Time { return r.time }

// Read implements Machine.
func (r *Replay) Read(_ context.Context, request exec.Request) exec.Response {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.given > maxGiven {
		return unknown(request)
	}
	response, known := r.answer(request)
	if !known {
		response = unknown(request)
	}
	const smallestAnswer, perName = 128, 64
	r.given += smallestAnswer + len(response.Data) + perName*len(response.Names)
	return response
}

func (r *Replay) answer(request exec.Request) (exec.Response, bool) {
	key := wordingOf(request)
	if recorded := r.exact[key]; recorded != nil {
		return withinLimit(request, recorded.at(r.nextTurn(key))), true
	}
	topic, derive := r.topicOf(request)
	if isAboutPath(request.Kind) {
		key.subject = topic // the second look at a file may come by another path
	}
	return derive(request, r.ofOneProgram(request, r.readings(topic, r.nextTurn(key))))
}

func (r *Replay) nextTurn(key wording) int {
	r.turns[key]++
	return r.turns[key] - 1
}

func (r *Replay) readings(topic string, turn int) []Reading {
	if topic == "" {
		return nil
	}
	var readings []Reading
	for _, recorded := range r.topics[topic] {
		readings = append(readings, recorded.at(turn))
	}
	const perReading = 16
	r.given += perReading * len(readings)
	return readings
}

func firstAnswer(_ exec.Request, recorded []Reading) (exec.Response, bool) {
	if len(recorded) == 0 {
		return exec.Response{}, false
	}
	return recorded[0].Response, true
}
