package cli_test

import (
	"os"
	"path/filepath"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/local"
	"ibwizard/fixtures"
)

func TestAFailedJoinIsSeenInARealTree(t *testing.T) {
	archive, _ := filepath.Abs("../../../shared/field/hosts/ipoib-join-fails.tar.gz")
	if _, err := os.Stat(archive); err != nil {
		t.Skip("the captured tree is not here")
	}
	dir := filepath.Join(t.TempDir(), "tree")
	if err := new(local.Machine).Apply(t.Context(), exec.Unpack{Archive: archive, To: dir}, exec.Discard).Failed(); err != nil {
		t.Fatal(err)
	}
	run(t, fixtures.NewHost(), "doctor", "--from", filepath.Join(dir, "ipoib-join-fails")).exits(1).says("has no carrier").says("partition 0x7fff")
}
