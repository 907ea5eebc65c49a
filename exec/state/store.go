// Package state keeps what outlasts a run: the undo journal, job records, the lock and the logs.
// Each record carries its format, and one that cannot be read is left as it is.
package state

import (
	"context"
	"encoding/json"
	"io/fs"
	"path"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// Dir holds all that is stored.
const Dir = "/var/lib/ibwizard"

// Format is the version in every file under Dir. A release reads all earlier ones.
const Format = 1

type envelope struct {
	Format int             `json:"format"`
	Data   json.RawMessage `json:"data"`
}

// DamagedError is a stored file that this release cannot use. The file is left as it is.
type DamagedError struct {
	File   string
	Reason string
}

func (e *DamagedError) Error() string {
	return text.F("%s cannot be used (%s); it was left as it is", e.File, e.Reason)
}

// Load reads a file under Dir.
func Load[T any](view exec.View, name string) (T, error) {
	var value T
	file := path.Join(Dir, name)
	content, err := view.Bytes(file, exec.MaxFileSize)
	if err != nil {
		return value, err
	}
	var stored envelope
	err = json.Unmarshal(content, &stored)
	if err == nil && stored.Format > Format {
		return value, &DamagedError{file, text.F("format %d is from a newer ibwizard", stored.Format)}
	}
	var decoded T // a failure can leave it half filled
	if err != nil || stored.Format < 1 || json.Unmarshal(stored.Data, &decoded) != nil {
		return value, &DamagedError{file, text.T("it is damaged")}
	}
	return decoded, nil
}

// Save writes a file under Dir, atomically.
func Save(ctx context.Context, machine exec.Machine, name string, value any, mode fs.FileMode) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	content, err := json.MarshalIndent(envelope{Format, data}, "", " ")
	if err != nil {
		return err
	}
	op := exec.WriteFile{Path: path.Join(Dir, name), Content: append(content, '\n'), Mode: mode}
	return machine.Apply(context.WithoutCancel(ctx), op, exec.Discard).Failed()
}

// Forget removes a file under Dir.
func Forget(ctx context.Context, machine exec.Machine, name string) error {
	return machine.Apply(context.WithoutCancel(ctx), exec.RemoveFile{Path: path.Join(Dir, name)}, exec.Discard).Failed()
}
