package share_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"ibwizard/steps/steptest"
)

func TestThePastedLinesKeepOnlyAMountOverRDMA(t *testing.T) {
	type ending struct {
		tools           string
		kept, unmounted bool
	}
	steptest.Each(t, map[string]ending{
		"RDMA":     {"mount() { :; }; findmnt() { echo rw,proto=rdma; }", true, false},
		"TCP":      {"mount() { :; }; findmnt() { echo rw,proto=tcp; }", false, true},
		"no mount": {"mount() { false; }; findmnt() { echo rw; }", false, false},
	}, func(t *testing.T, e ending) {
		here, _, _ := withMedia(t, "ib")
		o := steptest.On(t, here).Run("share", media, "mount=/mnt/Tom's films").Exits(0)
		fstab := filepath.Join(t.TempDir(), "fstab")
		lines := []string{e.tools, `mkdir() { :; }; umount() { echo "left $1"; }`}
		for _, step := range o.Steps {
			lines = append(lines, step.ToPaste...)
		}
		said, _ := exec.CommandContext(t.Context(), "sh", "-c", strings.ReplaceAll(strings.Join(lines, "\n"), "/etc/fstab", fstab)).CombinedOutput()
		written, _ := os.ReadFile(fstab)
		o.Want(strings.Contains(string(written), `/mnt/Tom's\040films nfs proto=rdma`) == e.kept, "kept: %v, with %q and %q", e.kept, written, said)
		o.Want(strings.HasSuffix(string(said), "paste again.\n") == e.unmounted && strings.Contains(string(said), "left /mnt/Tom's films") == e.unmounted,
			"unmounted: %v, with %q", e.unmounted, said)
	})
}
