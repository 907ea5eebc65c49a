package bundle

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
)

func TestFolderNeverLeadsToThisHostsFiles(t *testing.T) {
	root, outside := t.TempDir(), filepath.Join(t.TempDir(), "secret")
	exectest.Put(t, outside, "outside")
	exectest.Put(t, root+"/sys/devices/card/state", "inside")
	for name, target := range map[string]string{
		"absolute": "/sys/devices/card", "climbing": "../../../../../sys/devices/card", "out": outside,
		"up": "../../../../../../../.." + outside, "loop": "loop",
	} {
		check.Must(t, os.Symlink(target, root+"/sys/"+name))
	}
	folder, err := OpenFolder(root)
	check.Must(t, err)
	view := exec.NewView(t.Context(), folder)
	for _, link := range []string{"/sys/absolute", "/sys/climbing"} {
		real, _ := view.RealPath(link)
		check.Equal(t, link, []string{real, view.Value(link, "state")}, []string{"/sys/devices/card", "inside"})
	}
	for _, file := range []string{"/sys/out", "/sys/up", "/sys/loop", "/../../../../.." + outside, "/etc/passwd"} {
		if text, err := view.Text(file); !errors.Is(err, exec.ErrUnknown) || view.Lacks(file) {
			t.Errorf("%s: got %q, %v; want it unknown", file, text, err)
		}
	}
	check.Equal(t, "a command is unknown", errors.Is(view.Query(exec.Run("true")).Failed(), exec.ErrUnknown), true)
	check.FailsWith(t, folder.Apply(t.Context(), exec.Run("true"), exec.Discard).Failed(), "cannot be changed")
}
