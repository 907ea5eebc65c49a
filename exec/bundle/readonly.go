package bundle

import (
	"context"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// readOnly is the part that a folder and a recording share: they run nothing, and wait for nothing.
type readOnly struct{ name string }

// Name implements Machine.
func (r readOnly) Name() string { return r.name }

// Apply implements Machine.
func (readOnly) Apply(context.Context, exec.Op, exec.Sink) exec.Output {
	return exec.Output{Err: exec.Fail(text.Error("a recorded host cannot be changed"))}
}

// Sleep implements Clock.
func (readOnly) Sleep(ctx context.Context, _ time.Duration) bool { return ctx.Err() == nil }

func unknown(request exec.Request) exec.Response {
	return exec.Response{Err: exec.Fail(text.Errorf("%s %s: %w", request.Kind, request.Subject, exec.ErrUnknown))}
}
