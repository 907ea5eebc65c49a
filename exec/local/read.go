package local

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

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
