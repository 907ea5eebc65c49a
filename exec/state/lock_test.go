package state_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/local"
)

func TestLockAdmitsOneRun(t *testing.T) {
	file := filepath.Join(t.TempDir(), "state", "lock")
	first, second := new(local.Machine), new(local.Machine)
	set := func(run *local.Machine, release bool) error {
		return run.Apply(t.Context(), exec.Lock{Path: file, Release: release}, exec.Discard).Failed()
	}
	check.Must(t, errors.Join(set(first, false), set(first, false), set(second, true)))
	err := set(second, false)
	check.FailsWith(t, err, "(process "+strconv.Itoa(os.Getpid())+") is changing this host")
	check.Equal(t, "busy", errors.Is(err, exec.ErrBusy), true)
	check.Must(t, errors.Join(set(first, true), set(second, false), set(second, true)))
}
