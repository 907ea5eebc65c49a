package local

import (
	"fmt"
	"strings"
	"time"

	"github.com/prometheus/procfs"
	"golang.org/x/sys/unix"

	"ibwizard/exec"
)

// readProcesses passes over what it cannot read, since a process may end at any time.
func readProcesses(name string) ([]exec.Process, error) {
	processes, err := procfs.AllProcs()
	if err != nil {
		return nil, err
	}
	var found []exec.Process
	for _, process := range processes {
		if comm, _ := process.Comm(); comm != name || inContainer(process) {
			continue
		}
		if argv, _ := process.CmdLine(); len(argv) > 0 { // a zombie has none
			found = append(found, exec.Process{PID: process.PID, Argv: argv, Cgroup: cgroupOf(process), Age: ageOf(process)})
		}
	}
	return found, nil
}

// A process in a container has one id for each namespace that it is in.
func inContainer(process procfs.Proc) bool {
	status, _ := process.NewStatus()
	return len(status.NSpids) > 1
}

// cgroupOf keeps the kernel's own text, which is what bundles hold.
func cgroupOf(process procfs.Proc) string {
	data, _ := readFile(fmt.Sprintf("/proc/%d/cgroup", process.PID), exec.MaxFileSize)
	return strings.TrimSuffix(string(data), "\n")
}

// ageOf goes by the time since boot, which setting the clock does not move.
func ageOf(process procfs.Proc) time.Duration {
	const tick = 10 * time.Millisecond
	stat, err := process.Stat()
	var now unix.Timespec
	if err != nil || unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) != nil {
		return 0
	}
	return time.Duration(now.Nano()) - time.Duration(stat.Starttime)*tick
}
