package local

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/prometheus/procfs"

	"ibwizard/exec"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
)

func TestOwnProcessIsFoundByItsName(t *testing.T) {
	processes, err := readProcesses(strings.TrimSpace(exectest.ContentOf("/proc/self/comm")))
	check.Must(t, err)
	i := slices.IndexFunc(processes, func(p exec.Process) bool { return p.PID == os.Getpid() })
	if i < 0 {
		t.Fatalf("it is not among %v", processes)
	}
	check.Equal(t, "arguments", processes[i].Argv, os.Args)
	check.Equal(t, "has an age", processes[i].Age > 0, true)
}

func TestProcessWithSeveralIDsIsInAContainer(t *testing.T) {
	for ids, want := range map[string]bool{"9": false, "9\t1": true} {
		root := t.TempDir()
		exectest.Put(t, root+"/9/status", "Name:\topensm\nNSpid:\t"+ids+"\n")
		proc, err := procfs.NewFS(root)
		check.Must(t, err)
		process, err := proc.Proc(9)
		check.Must(t, err)
		check.Equal(t, ids, inContainer(process), want)
	}
}
