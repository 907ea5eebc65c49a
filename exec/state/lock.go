package state

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"

	"golang.org/x/sys/unix"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// LockPath is the file that changing runs lock.
const LockPath = Dir + "/lock"

// LockFile is the lock as this host holds it.
type LockFile struct {
	mutex sync.Mutex
	file  *os.File
}

// Set takes or gives up the lock.
func (l *LockFile) Set(op exec.Lock) error {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if held, wanted := l.file != nil, !op.Release; held == wanted {
		return nil
	}
	if op.Release {
		file := l.file
		l.file = nil
		return file.Close()
	}
	if err := os.MkdirAll(path.Dir(op.Path), 0o755); err != nil {
		return err
	}
	file, err := os.OpenFile(op.Path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err != nil {
		if errors.Is(err, unix.EWOULDBLOCK) {
			err = busy(op.Path)
		}
		_ = file.Close()
		return err
	}
	// Only for the message to a second run, so a full disk is no reason to stop.
	_, _ = file.WriteAt(fmt.Appendf(nil, "%-10d\n", os.Getpid()), 0)
	l.file = file
	return nil
}

func busy(lock string) error {
	holder, _ := os.ReadFile(lock)
	if pid, err := strconv.Atoi(strings.TrimSpace(string(holder))); err == nil {
		return exec.FailAs(exec.ErrBusy, text.F("another ibwizard (process %d) is changing this host", pid))
	}
	return exec.FailAs(exec.ErrBusy, text.T("another ibwizard is changing this host"))
}
