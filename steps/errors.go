package steps

import (
	"context"
	"errors"

	"ibwizard/exec/text"
)

// Refusal is a step saying no before it has changed anything, or bad input. Its code goes into the JSON.
type Refusal struct {
	Code, Message string
	// Consent names the switch that lifts it, where a confirmation on the screen may stand for that switch.
	Consent string
}

func (r *Refusal) Error() string {
	if r.Consent != "" {
		return text.F("%s; to go on all the same, add --%s", r.Message, r.Consent)
	}
	return r.Message
}

// Refuse makes a Refusal.
func Refuse(code, format string, args ...any) *Refusal {
	return &Refusal{Code: code, Message: text.F(format, args...)}
}

// Unless lets a switch, or the user at the screen, lift the refusal.
func (r *Refusal) Unless(consent string) *Refusal {
	r.Consent = consent
	return r
}

// CodeNeedsRoot is the code of a refusal of what only root can do.
const CodeNeedsRoot = "needs-root"

// BadInput refuses what was typed.
func BadInput(format string, args ...any) *Refusal { return Refuse("bad-input", format, args...) }

// ErrDeclined means that the user said no, or that nobody was there to say yes.
var ErrDeclined = text.Error("the plan was not confirmed, so it did not run; --yes confirms without asking")

// Refused reports whether an error is a Refusal.
func Refused(err error) bool {
	var refusal *Refusal
	return errors.As(err, &refusal)
}

// ErrorCode is an error's code in the JSON.
func ErrorCode(err error) string {
	var refusal *Refusal
	switch {
	case errors.As(err, &refusal):
		return refusal.Code
	case errors.Is(err, ErrDeclined):
		return "declined"
	case errors.Is(err, context.Canceled):
		return "interrupted"
	}
	return "failed"
}
