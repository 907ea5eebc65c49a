package local

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
)

func TestWriteGoesThroughALinkAndKeepsModeAndOwner(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "real"), filepath.Join(dir, "link")
	exectest.Put(t, file, "old")
	owner := os.Geteuid()
	if owner == 0 {
		owner = 1234
		check.Must(t, os.Chown(file, owner, owner))
	}
	const mode = 0o750 | fs.ModeSetuid
	check.Must(t, errors.Join(os.Chmod(file, mode), os.Symlink("real", link)))
	reader, err := os.Open(file)
	check.Must(t, err)
	defer reader.Close()

	check.Must(t, apply(t, exec.WriteFile{Path: link, Content: exec.Blob("new"), Mode: 0o644}).Failed())
	info, err := os.Stat(file)
	check.Must(t, err)
	check.Equal(t, "content", exectest.ContentOf(file), "new")
	check.Equal(t, "mode", info.Mode(), mode)
	check.Equal(t, "owner", int(info.Sys().(*syscall.Stat_t).Uid), owner)
	seen, _ := io.ReadAll(reader)
	check.Equal(t, "what an earlier reader sees", string(seen), "old")
}

func TestFailedWriteLeavesTheOldFileAndNoOther(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	exectest.Put(t, file, "old")
	err := replaceFile(file, 0o644, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return syscall.ENOSPC
	})
	check.FailsWith(t, exec.Fail(err), "free some space")
	names, _ := listDir(filepath.Dir(file))
	check.Equal(t, "files and content", append(names, exectest.ContentOf(file)), []string{"file", "old"})
}

func TestWriteRefusesWhatIsNoFile(t *testing.T) {
	dir := t.TempDir()
	check.Must(t, errors.Join(os.Symlink("gone", dir+"/dangling"), syscall.Mkfifo(dir+"/pipe", 0o600)))
	check.FailsWith(t, apply(t, exec.WriteFile{Path: dir + "/dangling"}).Failed(), "is a link to gone")
	check.FailsWith(t, apply(t, exec.WriteFile{Path: dir + "/pipe"}).Failed(), "not a regular file")
}
