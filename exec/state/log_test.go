package state_test

import (
	"path/filepath"
	"testing"

	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/state"
)

func TestLogIsMadeByItsFirstLineAndNeverStopsTheWork(t *testing.T) {
	log := &state.Log{Dir: filepath.Join(t.TempDir(), "logs")}
	check.Equal(t, "path before", log.Path(), "")
	log.Line("one")
	log.Flush()
	check.Equal(t, "content", exectest.ContentOf(log.Path()), "one\n")
	for _, other := range []*state.Log{nil, {Dir: log.Path()}} {
		other.Line("two")
		other.Flush()
		check.Equal(t, "path", other.Path(), "")
	}
}
