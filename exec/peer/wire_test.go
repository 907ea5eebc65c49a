package peer

import (
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest/check"
	"ibwizard/exec/text"
)

func FuzzDecodeOp(f *testing.F) {
	f.Add("WriteFile", []byte(`{"Path": "a", "Content": "b"}`))
	f.Fuzz(func(t *testing.T, kind string, encoded []byte) {
		if op, err := decodeOp(message{OpType: kind, Op: encoded}); err == nil {
			check.Equal(t, "diff", text.CleanLines(exec.Diff(op)), exec.Diff(op))
		}
	})
}
