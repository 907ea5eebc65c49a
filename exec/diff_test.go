package exec

import (
	"testing"

	"ibwizard/exec/exectest/check"
)

func TestDiffShowsNoEscapeSequence(t *testing.T) {
	before := Blob("PORTS=\x1b[2JALL\n")
	diff := Diff(WriteFile{Path: "/etc/x", Before: &before, Content: Blob("PORTS=1\n")})
	check.Equal(t, "diff", diff, "--- /etc/x\n+++ /etc/x\n@@ -1 +1 @@\n-PORTS=ALL\n+PORTS=1\n")
}
