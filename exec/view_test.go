package exec_test

import (
	"testing"

	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/local"
)

func TestViewAsksOnceUnlessLive(t *testing.T) {
	m := exectest.NewRooted(t, new(local.Machine))
	m.Write("/a/1/state", "old\n")
	m.Write("/b/2/state", "")
	view := m.View()
	check.Equal(t, "glob", view.Glob("/*/[0-9]/state"), []string{"/a/1/state", "/b/2/state"})
	view.Value("/a/1/state")
	m.Write("/a/1/state", "new\n")
	check.Equal(t, "values", []string{view.Value("/a/1/state"), view.Live().Value("/a/1/state")}, []string{"old", "new"})
}
