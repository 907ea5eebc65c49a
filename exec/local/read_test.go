package local

import (
	"regexp"
	"syscall"
	"testing"

	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
)

func TestReadsAreBoundedAndNeverWait(t *testing.T) {
	m := exectest.NewRooted(t, new(Machine))
	m.Write("/log", "password=1\naddress=2\n")
	check.Must(t, syscall.Mkfifo(m.Path("/pipe"), 0o600))
	view := m.View()
	_, err := view.Bytes("/log", 4)
	check.FailsWith(t, err, "larger than the limit of 4 B")
	_, err = view.Text("/pipe")
	check.FailsWith(t, err, "not a regular file")
	_, err = view.Tail("/pipe", 4)
	check.FailsWith(t, err, "not a regular file")
	tail, _ := view.Tail("/log", 4)
	check.Equal(t, "tail", tail, "s=2\n")
	lines, _ := view.Matches("/log", regexp.MustCompile("^address"))
	check.Equal(t, "matches", lines, []string{"2:address=2"})
}
