package bundle

import (
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
)

func TestFolderFindsTheKernelLogOfASosreport(t *testing.T) {
	for file, c := range map[string]struct{ log, want string }{
		"kernel/dmesg":    {"[ 1.0] usb\n[ 2.0] mlx4_core: up\n", "[ 2.0] mlx4_core: up\n"},
		"kernel/dmesg_-T": {"[Mon Jan  5 10:00:00 2026] mlx4_core: up\n", "[Mon Jan  5 10:00:00 2026] mlx4_core: up\n"},
		"general/dmesg":   {"usb\nmlx4_core: up\n", "mlx4_core: up\n"},
		"logs/journalctl_--no-pager_--boot": {
			"Jan 05 10:00:00 node kernel: mlx4_core: up\nJan 05 10:00:01 node sudo[7]: modprobe mlx4_ib\n",
			"[Jan 05 10:00:00] mlx4_core: up\n",
		},
	} {
		root := t.TempDir()
		exectest.Put(t, root+"/sys/kernel/notes", "")
		exectest.Put(t, root+"/sos_commands/kernel/dmesg", "dmesg: read kernel buffer failed: Operation not permitted\n")
		folder, err := OpenFolder(root)
		check.Must(t, err)
		_, err = exec.NewView(t.Context(), folder).KernelLog("mlx")
		check.Equal(t, "unknown without a log", err != nil, true)

		exectest.Put(t, root+"/sos_commands/"+file, c.log)
		log, err := exec.NewView(t.Context(), folder).KernelLog("mlx")
		check.Must(t, err)
		check.Equal(t, file, log, c.want)
	}
}
