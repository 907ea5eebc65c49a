package exec

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
)

// StateDir holds all that is stored.
const StateDir = "/var/lib/ibwizard"

// StateFormat is the version in every file under StateDir. A release reads all earlier ones.
const StateFormat = 1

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
	return fmt.Sprintf("%s cannot be used (%s); it was left as it is", e.File, e.Reason)
}

// Load reads a file under StateDir.
func Load[T any](view View, name string) (T, error) {
	var value T
	file := path.Join(StateDir, name)
	content, err := view.Bytes(file, MaxFileSize)
	if err != nil {
		return value, err
	}
	var stored envelope
	err = json.Unmarshal(content, &stored)
	if err == nil && stored.Format > StateFormat {
		return value, &DamagedError{file, fmt.Sprintf("format %d is from a newer ibwizard", stored.Format)}
	}
	var decoded T // a failure can leave it half filled
	if err != nil || stored.Format < 1 || json.Unmarshal(stored.Data, &decoded) != nil {
		return value, &DamagedError{file, "it is damaged"}
	}
	return decoded, nil
}

// Save writes a file under StateDir, atomically.
func Save(ctx context.Context, machine Machine, name string, value any, mode fs.FileMode) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	content, err := json.MarshalIndent(envelope{StateFormat, data}, "", " ")
	if err != nil {
		return err
	}
	op := WriteFile{Path: path.Join(StateDir, name), Content: append(content, '\n'), Mode: mode}
	return machine.Apply(context.WithoutCancel(ctx), op, Discard).Failed()
}

// Forget removes a file under StateDir.
func Forget(ctx context.Context, machine Machine, name string) error {
	return machine.Apply(context.WithoutCancel(ctx), RemoveFile{Path: path.Join(StateDir, name)}, Discard).Failed()
}
