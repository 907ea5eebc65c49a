package exec

import (
	"errors"
	"io/fs"
	"syscall"

	"ibwizard/exec/text"
)

// ErrUnknown means that the machine cannot say: a bundle lacks the answer, or a peer is gone.
var ErrUnknown = text.Error("not known")

// ErrBusy means that another run holds the lock.
var ErrBusy = text.Error("busy")

// Failure is an error that survives being stored or sent to another host.
type Failure struct {
	Kind    string `json:"kind,omitempty"`
	Message string `json:"message"`
}

var failureKinds = []struct {
	name string
	err  error
}{
	{"unknown", ErrUnknown},
	{"busy", ErrBusy},
	{"missing", fs.ErrNotExist},
	{"permission", fs.ErrPermission},
	{"no-space", syscall.ENOSPC},
	{"read-only", syscall.EROFS},
	{"unsupported", errors.ErrUnsupported},
	{"no-greeting", ErrNoGreeting},
	{"not-opened", ErrNotOpened},
}

// Fail converts an error, and adds advice where there is any. Nil stays nil.
func Fail(err error) *Failure {
	if err == nil {
		return nil
	}
	failure := FailAs(err, err.Error())
	var earlier *Failure
	switch {
	case errors.As(err, &earlier) && earlier.Kind == failure.Kind: // it has its advice already
	case failure.Is(syscall.ENOSPC):
		failure.Message = text.F("%s; free some space there and try again", failure.Message)
	case failure.Is(syscall.EROFS):
		failure.Message = text.F("%s; remount it read-write and try again", failure.Message)
	}
	return failure
}

// FailAs makes a failure with its own message, which errors.Is takes for the cause.
func FailAs(cause error, message string) *Failure {
	for _, kind := range failureKinds {
		if errors.Is(cause, kind.err) {
			return &Failure{Kind: kind.name, Message: message}
		}
	}
	return &Failure{Message: message}
}

func (f *Failure) Error() string { return f.Message }

// Is matches the error that the failure was made from.
func (f *Failure) Is(target error) bool {
	for _, kind := range failureKinds {
		if kind.name == f.Kind {
			return errors.Is(kind.err, target)
		}
	}
	return false
}

// Missing tells "is not there" from "could not be read".
func Missing(err error) bool { return errors.Is(err, fs.ErrNotExist) }
