package local

import (
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"ibwizard/exec"
)

func exchange(device string, e exec.Exchange) (exec.Blob, error) {
	fail := func(err error) (exec.Blob, error) { return nil, &fs.PathError{Op: "query", Path: device, Err: err} }
	fd, err := unix.Open(device, unix.O_RDWR|unix.O_CLOEXEC|unix.O_NONBLOCK, 0)
	if err != nil {
		return fail(err)
	}
	defer unix.Close(fd)
	argument := append(slices.Clone(e.Argument), 0) // the kernel writes into it, and it must not be empty
	if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), uintptr(e.Ioctl), uintptr(unsafe.Pointer(&argument[0]))); errno != 0 {
		return fail(errno)
	}
	if _, err := unix.Write(fd, e.Message); err != nil {
		return fail(err)
	}
	reply := make(exec.Blob, len(e.Message))
	for deadline := time.Now().Add(e.Timeout); time.Now().Before(deadline); {
		_, _ = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, int(e.Timeout.Milliseconds())) // the read tells
		n, err := unix.Read(fd, reply)
		if err == nil {
			return reply[:n], nil
		}
		if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) {
			return fail(err)
		}
	}
	return fail(os.ErrDeadlineExceeded)
}
