package state

import (
	"errors"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"sync"
	"time"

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
	if err := flock(file); err != nil {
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

// File is nil unless the lock is held. A child that is given it holds the lock for as long as it lives.
func (l *LockFile) File() *os.File {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	return l.file
}

// flock waits only for the last write of a run that has been killed.
func flock(file *os.File) error {
	const patience, pause = 30 * time.Second, 100 * time.Millisecond
	for deadline := time.Now().Add(patience); ; time.Sleep(pause) {
		err := unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB)
		if !errors.Is(err, unix.EWOULDBLOCK) || !hasDied(holderOf(file.Name())) || time.Now().After(deadline) {
			return err
		}
	}
}

// holderOf is 0 where the lock does not say.
func holderOf(lock string) int {
	content, _ := os.ReadFile(lock)
	pid, _ := strconv.Atoi(strings.TrimSpace(string(content)))
	return pid
}

// hasDied counts a zombie too, which has no command line.
func hasDied(pid int) bool {
	cmdline, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/cmdline")
	return pid != 0 && len(cmdline) == 0
}

func busy(lock string) error {
	if pid := holderOf(lock); pid != 0 {
		return exec.FailAs(exec.ErrBusy, text.F("another ibwizard (process %d) is changing this host", pid))
	}
	return exec.FailAs(exec.ErrBusy, text.T("another ibwizard is changing this host"))
}
