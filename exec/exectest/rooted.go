// Package exectest is the rig for the tests of exec and its packages:
// a machine under a temporary folder, files, commands and made-up archives.
package exectest

import (
	"context"
	"path/filepath"
	"testing"

	"ibwizard/exec"
)

// Rooted is a machine with its files, the state among them, under a temporary folder.
type Rooted struct {
	exec.Machine
	t    testing.TB
	root string
}

// NewRooted confines the files of a machine, usually a local.Machine. Its commands are not confined.
func NewRooted(t testing.TB, machine exec.Machine) *Rooted {
	return &Rooted{Machine: machine, t: t, root: t.TempDir()}
}

// Path is where a file really is.
func (r *Rooted) Path(file string) string { return filepath.Join(r.root, file) }

// Read implements exec.Machine.
func (r *Rooted) Read(ctx context.Context, request exec.Request) exec.Response {
	if filepath.IsAbs(request.Subject) {
		request.Subject = r.Path(request.Subject)
	}
	return r.Machine.Read(ctx, request)
}

// Apply implements exec.Machine.
func (r *Rooted) Apply(ctx context.Context, op exec.Op, sink exec.Sink) exec.Output {
	switch op := op.(type) {
	case exec.WriteFile:
		op.Path = r.Path(op.Path)
		return r.Machine.Apply(ctx, op, sink)
	case exec.RemoveFile:
		op.Path = r.Path(op.Path)
		return r.Machine.Apply(ctx, op, sink)
	case exec.Command:
		return r.Machine.Apply(ctx, op, sink)
	}
	r.t.Errorf("%T would leave the temporary folder", op)
	return exec.Output{Exit: 1}
}

// View starts a pass.
func (r *Rooted) View() exec.View { return exec.NewView(r.t.Context(), r) }

// Write puts a file there, as a person would.
func (r *Rooted) Write(file, content string) { Put(r.t, r.Path(file), content) }
