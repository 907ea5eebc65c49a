package local

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/google/renameio/v2"
	"golang.org/x/sys/unix"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// readFile uses raw reads: os.ReadFile can wait for ever on a pipe, or on a driver that answers EAGAIN.
func readFile(file string, limit int64) (exec.Blob, error) {
	fail := func(err error) (exec.Blob, error) { return nil, &fs.PathError{Op: "read", Path: file, Err: err} }
	fd, err := unix.Open(file, unix.O_RDONLY|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return fail(err)
	}
	defer unix.Close(fd)
	var stat unix.Stat_t
	if err := unix.Fstat(fd, &stat); err != nil {
		return fail(err)
	}
	if stat.Mode&unix.S_IFMT != unix.S_IFREG {
		return fail(text.Error("not a regular file"))
	}
	var data exec.Blob
	var chunk [8192]byte
	for stat.Size <= limit && int64(len(data)) <= limit {
		n, err := unix.Read(fd, chunk[:])
		switch {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			return fail(err)
		case n == 0:
			return data, nil
		default:
			data = append(data, chunk[:n]...)
		}
	}
	return fail(text.Errorf("larger than the limit of %s", text.Size(limit)))
}

func readTail(file string, limit int64) (exec.Blob, error) {
	f, err := os.OpenFile(file, os.O_RDONLY|unix.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, text.Errorf("%s is not a regular file", file)
	}
	return io.ReadAll(io.NewSectionReader(f, max(0, info.Size()-limit), limit))
}

func listDir(dir string) ([]string, error) {
	f, err := os.OpenFile(dir, os.O_RDONLY|unix.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	names, err := f.Readdirnames(-1)
	slices.Sort(names)
	return names, err
}

func readInfo(file string) (*exec.FileInfo, error) {
	info, err := os.Stat(file)
	if err != nil {
		return nil, err
	}
	return &exec.FileInfo{Mode: info.Mode(), Size: info.Size(), Age: time.Since(info.ModTime())}, nil
}

func freeSpace(dir string) (int64, error) {
	var stat unix.Statfs_t
	err := unix.Statfs(dir, &stat)
	if exec.Missing(err) && dir != filepath.Dir(dir) {
		return freeSpace(filepath.Dir(dir))
	}
	return int64(stat.Bavail) * int64(stat.Bsize), err //nolint:unconvert // the field is narrower on 32-bit systems
}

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

func setAttribute(op exec.SetAttribute) error {
	f, err := os.OpenFile(op.Path, os.O_WRONLY|os.O_TRUNC, 0)
	if err != nil {
		return err
	}
	_, err = f.WriteString(op.Value + "\n")
	return errors.Join(err, f.Close())
}
