package local

import (
	"cmp"
	"context"
	"io/fs"
	"os"
	"strings"

	"golang.org/x/sys/unix"

	"ibwizard/exec"
)

// setAttribute leaves the write to a process of its own. A driver makes its devices within such a write, and if the writer
// is killed meanwhile, every wait in the kernel fails and the card is left without interfaces.
// The process holds the lock too, so that the next run does not look at a card that is half there.
func setAttribute(ctx context.Context, op exec.SetAttribute, lock *os.File) error {
	attribute, err := os.OpenFile(op.Path, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	defer attribute.Close()
	value, err := memoryFile([]byte(op.Value + "\n"))
	if err != nil {
		return err
	}
	defer value.Close()
	cmd, err := prepare(context.WithoutCancel(ctx), exec.Run("tee"))
	if err != nil {
		return err
	}
	var complaint strings.Builder
	cmd.Stdin, cmd.Stdout, cmd.Stderr = value, attribute, &complaint
	if lock != nil {
		cmd.ExtraFiles = []*os.File{lock}
	}
	if err := cmd.Run(); err != nil {
		return &fs.PathError{Op: "write", Path: op.Path, Err: cmp.Or(errnoIn(complaint.String()), err)}
	}
	return nil
}

// errnoIn finds the kernel's reason in tee's message, since steps tell a refusal from a failure by it.
func errnoIn(complaint string) error {
	for errno := unix.EPERM; errno <= unix.EHWPOISON; errno++ {
		if strings.Contains(strings.ToLower(complaint), ": "+strings.ToLower(errno.Error())+"\n") {
			return errno
		}
	}
	return nil
}
