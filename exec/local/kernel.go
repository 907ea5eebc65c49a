package local

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"ibwizard/exec"
)

func readKernelLog(pattern string) (string, error) {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return "", err
	}
	size, err := unix.Klogctl(unix.SYSLOG_ACTION_SIZE_BUFFER, nil)
	if err != nil {
		return "", err
	}
	buffer := make([]byte, 2*size) // the text is longer than the ring that holds it
	n, err := unix.Klogctl(unix.SYSLOG_ACTION_READ_ALL, buffer)
	if err != nil {
		return "", err
	}
	var kept strings.Builder
	for line := range strings.Lines(string(buffer[:n])) {
		if wanted.MatchString(line) {
			_, message, _ := strings.Cut(line, ">") // after the priority
			kept.WriteString(message)
		}
	}
	return kept.String(), nil
}

func readProcesses(name string) ([]exec.Process, error) {
	entries, err := listDir("/proc")
	if err != nil {
		return nil, err
	}
	var found []exec.Process
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry)
		if err != nil || procFile(entry, "comm") != name || inContainer(entry) {
			continue
		}
		if cmdline := procFile(entry, "cmdline"); cmdline != "" { // a zombie has none
			argv := strings.Split(strings.TrimRight(cmdline, "\x00"), "\x00")
			found = append(found, exec.Process{PID: pid, Argv: argv, Cgroup: procFile(entry, "cgroup"), Age: processAge(entry)})
		}
	}
	return found, nil
}

func procFile(pid, name string) string {
	data, _ := readFile("/proc/"+pid+"/"+name, exec.MaxFileSize) // the process may be gone
	return strings.TrimSuffix(string(data), "\n")
}

// A process in a container has one id for each namespace that it is in.
func inContainer(pid string) bool {
	_, rest, _ := strings.Cut(procFile(pid, "status"), "NSpid:")
	line, _, _ := strings.Cut(rest, "\n")
	return len(strings.Fields(line)) > 1
}

func processAge(pid string) time.Duration {
	const startField, tick = 19, 10 * time.Millisecond
	stat := procFile(pid, "stat")
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	var now unix.Timespec
	if len(fields) <= startField || unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) != nil {
		return 0
	}
	start, _ := strconv.ParseInt(fields[startField], 10, 64)
	return time.Duration(now.Nano()) - time.Duration(start)*tick
}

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
