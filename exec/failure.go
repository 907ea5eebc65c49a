package exec

import (
	"errors"
	"io/fs"
	"strings"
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
}

// Fail converts an error; nil stays nil.
func Fail(err error) *Failure {
	if err == nil {
		return nil
	}
	failure := &Failure{Message: err.Error()}
	for _, kind := range failureKinds {
		if errors.Is(err, kind.err) {
			failure.Kind = kind.name
			break
		}
	}
	return failure
}

func (f *Failure) Error() string {
	advice := map[string]string{
		"no-space":  "; free some space there and try again",
		"read-only": "; remount it read-write and try again",
	}[f.Kind]
	if strings.Contains(f.Message, advice) { // it was made from another Failure
		return f.Message
	}
	return f.Message + advice
}

// Is matches the error that the failure was made from.
func (f *Failure) Is(target error) bool {
	for _, kind := range failureKinds {
		if kind.name == f.Kind {
			return errors.Is(kind.err, target)
		}
	}
	return false
}

// OrNil keeps a nil *Failure from becoming a non-nil error.
func (f *Failure) OrNil() error {
	if f == nil {
		return nil
	}
	return f
}

// Missing tells "is not there" from "could not be read".
func Missing(err error) bool { return errors.Is(err, fs.ErrNotExist) }
