package exec

import (
	"context"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"ibwizard/exec/text"
)

const (
	// PassPatience is all the time that one pass may lose to waits and to slow answers.
	PassPatience = 27 * time.Second
	// queryLimit leaves time for other questions after one that hangs.
	queryLimit = 20 * time.Second
	// leastLimit is the shortest time in which a question is worth asking.
	leastLimit = time.Second
	// A healthy host takes up to these times to answer, so only the rest is lost.
	usualForTool, usualForKernel = 3 * time.Second, 100 * time.Millisecond
	// worthTelling is how long a question is out before the user hears of it.
	worthTelling = 5 * time.Second
)

// Teller tells the user what is being waited for, and returns the function that ends the message.
type Teller func(what string) (over func())

// patience is the account of the time that a pass has lost. What is lost side by side counts once.
type patience struct {
	clock Clock
	limit time.Duration

	mutex sync.Mutex
	lost  []span
	// silent names each source that did not answer in time. It is not asked again in this pass.
	silent map[source]bool
	tell   Teller
}

type span struct{ from, to time.Time }

// source is a program, a device or a folder of sysfs, on one host.
type source struct{ host, name string }

func (s source) String() string {
	if s.host == "" {
		return s.name
	}
	return text.F("%s on %s", s.name, s.host)
}

func newPatience(clock Clock, limit time.Duration) *patience {
	return &patience{clock: clock, limit: limit, silent: map[source]bool{}}
}

func (p *patience) left() time.Duration {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	left := p.limit
	var counted time.Time
	for _, lost := range p.lost {
		if lost.to.After(counted) {
			left -= min(lost.to.Sub(lost.from), lost.to.Sub(counted))
			counted = lost.to
		}
	}
	return max(0, left)
}

func (p *patience) loseSince(from time.Time) {
	if now := p.clock.Now(); now.After(from) {
		p.mutex.Lock()
		defer p.mutex.Unlock()
		p.lost = append(p.lost, span{from, now})
		slices.SortFunc(p.lost, func(a, b span) int { return a.from.Compare(b.from) })
	}
}

func (p *patience) gaveUpOn(asked source) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	return p.silent[asked]
}

func (p *patience) giveUpOn(asked source) Response {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.silent[asked] = true
	late := FailAs(ErrUnknown, text.F("%s gave no answer in time", asked))
	return Response{Output: &Output{TimedOut: true}, Err: late}
}

func (p *patience) announce(what string) (over func()) {
	p.mutex.Lock()
	tell := p.tell
	p.mutex.Unlock()
	if tell == nil {
		return func() {}
	}
	return tell(what)
}

// announceIfSlow tells of a question only once it has been out for a while.
func (p *patience) announceIfSlow(asked source) (over func()) {
	told := make(chan func(), 1)
	timer := time.AfterFunc(worthTelling, func() { told <- p.announce(text.F("an answer from %s", asked)) })
	return func() {
		if !timer.Stop() {
			(<-told)()
		}
	}
}

// slowQuestion is a request that can hang, with the time that it gets.
type slowQuestion struct {
	Request
	source       source
	usual, limit time.Duration
}

// asSlowQuestion passes over a command with a limit of its own: its caller knows that it takes long.
func asSlowQuestion(host string, request Request, left time.Duration) (slowQuestion, bool) {
	q := slowQuestion{Request: request, source: source{host: host}, usual: usualForKernel, limit: min(queryLimit, left)}
	switch {
	case request.Command != nil && request.Command.Timeout == 0 && len(request.Command.Argv) > 0:
		command := request.Command.Within(q.limit)
		q.Command, q.source.name, q.usual = &command, path.Base(command.Argv[0]), usualForTool
	case request.Exchange != nil:
		exchange := *request.Exchange
		exchange.Timeout = min(exchange.Timeout, left)
		q.Exchange, q.source.name, q.limit = &exchange, request.Subject, exchange.Timeout
	case slices.Contains([]ReadKind{ReadModule, ReadFEC, ReadLinkFault, ReadPause, ReadPFC}, request.Kind):
		q.source.name = request.Subject // the driver asks the card
	case request.Kind == ReadFile && strings.HasPrefix(request.Subject, "/sys/"):
		// The driver may ask the card. Most attributes come at once, so they are read even when no time is left.
		q.source.name, q.limit = path.Dir(request.Subject), max(q.limit, leastLimit)
	default:
		return q, false
	}
	return q, true
}

func (p *patience) read(ctx context.Context, machine Machine, request Request) Response {
	left := p.left()
	q, slow := asSlowQuestion(machine.Name(), request, left)
	if !slow {
		return machine.Read(ctx, request)
	}
	if outOfTime := left < leastLimit && q.limit < leastLimit; outOfTime || p.gaveUpOn(q.source) {
		return p.giveUpOn(q.source)
	}
	defer p.announceIfSlow(q.source)()
	start := p.clock.Now()
	response, inTime := within(q.limit+lateBy, func() Response { return machine.Read(ctx, q.Request) })
	if !inTime || (response.Output != nil && response.Output.TimedOut) {
		p.loseSince(start)
		return p.giveUpOn(q.source)
	}
	p.loseSince(start.Add(q.usual))
	return response
}

// SharePatience makes this view one pass with another: they lose time together, and tell of their waits in one way.
func (v View) SharePatience(first View, tell Teller) {
	shared := first.patience.Load()
	v.patience.Store(shared)
	shared.mutex.Lock()
	defer shared.mutex.Unlock()
	shared.tell = tell
}

// Unanswered names the programs, devices and folders that gave no answer in time during this pass.
func (v View) Unanswered() []string {
	p := v.patience.Load()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	var names []string
	for asked := range p.silent {
		names = append(names, text.Clean(asked.String()))
	}
	slices.Sort(names)
	return names
}

// Linger is Poll for a probe. It takes its time out of the pass's patience, and tells the user what it waits for.
func Linger[T any](v View, what string, limit time.Duration, seen T, look func(T, time.Duration) (T, bool)) (T, bool) {
	const keptForQuestions, unnoticed = 2 * time.Second, time.Second
	p := v.patience.Load()
	start := p.clock.Now()
	defer p.loseSince(start)
	limit = max(0, min(limit, p.left()-keptForQuestions))
	// The first second is not announced. On a recording the clock stands still, so nothing is.
	seen, done := Poll(v, min(limit, unnoticed), seen, look)
	if done || limit <= unnoticed || v.ctx.Err() != nil {
		return seen, done
	}
	waited := p.clock.Now().Sub(start)
	if waited >= unnoticed {
		defer p.announce(text.F("%s (up to %.0f seconds)", what, limit.Seconds()))()
	}
	return Poll(v, limit-max(waited, unnoticed), seen, look)
}
