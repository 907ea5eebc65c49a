package local

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

func writeFile(file string, content []byte, mode fs.FileMode) error {
	return replaceFile(file, mode, func(w io.Writer) error {
		_, err := w.Write(content)
		return err
	})
}

// replaceFile swaps in new content at once. It writes through a link, and keeps an existing file's mode and owner.
func replaceFile(file string, mode fs.FileMode, fill func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(file); err == nil {
		file = target
	} else if target, err := os.Readlink(file); err == nil {
		// Undo could not put such a link back.
		return text.Errorf("%s is a link to %s, which is not there; repair or remove the link", file, target)
	}
	dir := filepath.Dir(file)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	old, err := os.Stat(file)
	if err == nil {
		if !old.Mode().IsRegular() {
			return text.Errorf("%s is not a regular file", file)
		}
		mode = old.Mode()
	}
	pending, err := renameio.NewPendingFile(file, renameio.WithTempDir(dir), renameio.WithStaticPermissions(mode.Perm()))
	if err != nil {
		return text.Errorf("write %s: %w", file, withoutPath(err))
	}
	defer func() { _ = pending.Cleanup() }()
	if old != nil {
		owner := old.Sys().(*syscall.Stat_t)
		err = pending.Chown(int(owner.Uid), int(owner.Gid))
	}
	if err == nil {
		err = fill(pending)
	}
	if err == nil && mode != mode.Perm() { // a chown or a write clears the set-id bits
		err = pending.Chmod(mode)
	}
	if err == nil {
		err = pending.CloseAtomicallyReplace()
	}
	if err != nil {
		return text.Errorf("write %s: %w", file, withoutPath(err))
	}
	return syncDir(dir)
}

// withoutPath drops the temporary file's name from an error.
func withoutPath(err error) error {
	var pathErr *fs.PathError
	if errors.As(err, &pathErr) {
		return pathErr.Err
	}
	return err
}

// syncDir makes a rename survive a power cut.
func syncDir(dir string) error {
	f, err := os.Open(dir)
	if err != nil {
		return err
	}
	defer f.Close()
	if err := f.Sync(); !errors.Is(err, unix.EINVAL) { // not every file system can
		return err
	}
	return nil
}

func removeFile(op exec.RemoveFile) error {
	if err := os.Remove(op.Path); err != nil && !exec.Missing(err) {
		return err
	}
	if op.AndDir {
		_ = unix.Rmdir(filepath.Dir(op.Path)) // it stays if others use it
	}
	return nil
}
