package exec

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"ibwizard/exec/text"
)

// Opening is a firewall rule that lasts only as long as it is being applied. A machine adds the rule, prints Opened, and
// removes the rule when the context ends, when Limit has passed, or when this program dies.
type Opening struct {
	Host string
	// Has exits with 0 where the rule is there, and with 1 where it is not. A rule that was there before is left alone.
	Has, Open, Close Command
	Limit            time.Duration
	// Expires is set where the firewall itself drops the rule after Limit. Any other gets a timer for that.
	Expires bool
}

// ErrNotOpened means that a firewall refused an Opening, so that nothing was run.
var ErrNotOpened = text.Error("the firewall could not be opened")

// Opened is the line with which a machine says that an Opening is in force.
const Opened = "-- opened --"

// Shell implements Op.
func (o Opening) Shell() string { return o.Open.Shell() }

// around puts the lines that add and remove some rules around another.
func around(openings []Opening, line string) string {
	var before, after []string
	for _, opening := range openings {
		before = append(before, onHost(opening.Host, opening.Open.Shell()))
		after = append(after, onHost(opening.Host, opening.Close.Shell()))
	}
	return strings.Join(append(append(before, line), after...), "; ")
}

// through runs a Pair while its openings are in force.
func (a *Applier) through(ctx context.Context, openings []Opening, run func() Output) Output {
	if len(openings) == 0 {
		return run()
	}
	opening := openings[0]
	shut, err := a.open(ctx, opening)
	if err != nil {
		return Output{Err: notOpened(ctx, opening, err)}
	}
	output := a.through(ctx, openings[1:], run)
	// A host that is out of reach closes it by itself.
	if closed := shut(); closed.Err == nil && closed.Failed() != nil {
		line := onHost(opening.Host, opening.Close.Shell())
		a.Output(0, Line{Text: text.F("The firewall was not closed again. This does it: %s", line)})
		output.StillOpen = line
	}
	return output
}

// notOpened blames the firewall, unless the run was stopped or the host is out of reach.
func notOpened(ctx context.Context, opening Opening, err error) *Failure {
	if ctx.Err() != nil || errors.Is(err, ErrUnknown) {
		return Fail(err)
	}
	return FailAs(ErrNotOpened, text.OnHost(opening.Host, text.F("the firewall could not be opened: %v", err)))
}

func (a *Applier) open(ctx context.Context, opening Opening) (shut func() Output, err error) {
	machine, err := a.machine(opening.Host)
	if err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	ctx, release := context.WithCancel(ctx)
	opened, ended := make(chan struct{}), make(chan Output, 1)
	announce := sync.OnceFunc(func() { close(opened) })
	go func() {
		ended <- machine.Apply(ctx, opening, func(line Line) {
			if line.Text == Opened {
				announce()
			} else {
				a.Output(0, line)
			}
		})
	}()
	select {
	case <-opened:
		return func() Output {
			release()
			return <-ended
		}, nil
	case output := <-ended:
		release()
		return func() Output { return output }, output.Failed()
	}
}
