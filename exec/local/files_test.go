package local

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/exec/state"
)

func TestWriteGoesThroughALinkAndKeepsModeAndOwner(t *testing.T) {
	dir := t.TempDir()
	file, link := filepath.Join(dir, "real"), filepath.Join(dir, "link")
	put(t, file, "old")
	owner := os.Geteuid()
	if owner == 0 {
		owner = 1234
		must(t, os.Chown(file, owner, owner))
	}
	const mode = 0o750 | fs.ModeSetuid
	must(t, errors.Join(os.Chmod(file, mode), os.Symlink("real", link)))
	reader, err := os.Open(file)
	must(t, err)
	defer reader.Close()

	must(t, apply(t, exec.WriteFile{Path: link, Content: exec.Blob("new"), Mode: 0o644}).Failed())
	info, err := os.Stat(file)
	must(t, err)
	equal(t, "content", contentOf(file), "new")
	equal(t, "mode", info.Mode(), mode)
	equal(t, "owner", int(info.Sys().(*syscall.Stat_t).Uid), owner)
	seen, _ := io.ReadAll(reader)
	equal(t, "what an earlier reader sees", string(seen), "old")
}

func TestFailedWriteLeavesTheOldFileAndNoOther(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	put(t, file, "old")
	err := replaceFile(file, 0o644, func(w io.Writer) error {
		_, _ = io.WriteString(w, "half")
		return syscall.ENOSPC
	})
	failsWith(t, exec.Fail(err), "free some space")
	names, _ := listDir(filepath.Dir(file))
	equal(t, "files and content", append(names, contentOf(file)), []string{"file", "old"})
}

func TestWriteRefusesWhatIsNoFile(t *testing.T) {
	dir := t.TempDir()
	must(t, errors.Join(os.Symlink("gone", dir+"/dangling"), syscall.Mkfifo(dir+"/pipe", 0o600)))
	failsWith(t, apply(t, exec.WriteFile{Path: dir + "/dangling"}).Failed(), "is a link to gone")
	failsWith(t, apply(t, exec.WriteFile{Path: dir + "/pipe"}).Failed(), "not a regular file")
}

func TestReadsAreBoundedAndNeverWait(t *testing.T) {
	m := newRooted(t)
	m.write("/log", "password=1\naddress=2\n")
	must(t, syscall.Mkfifo(m.path("/pipe"), 0o600))
	view := m.view()
	_, err := view.Bytes("/log", 4)
	failsWith(t, err, "larger than the limit of 4 B")
	_, err = view.Text("/pipe")
	failsWith(t, err, "not a regular file")
	_, err = view.Tail("/pipe", 4)
	failsWith(t, err, "not a regular file")
	tail, _ := view.Tail("/log", 4)
	equal(t, "tail", tail, "s=2\n")
	lines, _ := view.Matches("/log", regexp.MustCompile("^address"))
	equal(t, "matches", lines, []string{"2:address=2"})
}

func TestViewAsksOnceUnlessLive(t *testing.T) {
	m := newRooted(t)
	m.write("/a/1/state", "old\n")
	m.write("/b/2/state", "")
	view := m.view()
	equal(t, "glob", view.Glob("/*/[0-9]/state"), []string{"/a/1/state", "/b/2/state"})
	view.Value("/a/1/state")
	m.write("/a/1/state", "new\n")
	equal(t, "values", []string{view.Value("/a/1/state"), view.Live().Value("/a/1/state")}, []string{"old", "new"})
}

func TestLockAdmitsOneRun(t *testing.T) {
	file := filepath.Join(t.TempDir(), "state", "lock")
	first, second := new(Machine), new(Machine)
	set := func(local *Machine, release bool) error {
		return local.Apply(t.Context(), exec.Lock{file, release}, exec.Discard).Failed()
	}
	must(t, errors.Join(set(first, false), set(first, false), set(second, true)))
	err := set(second, false)
	failsWith(t, err, "(process "+strconv.Itoa(os.Getpid())+") is changing this host")
	equal(t, "busy", errors.Is(err, exec.ErrBusy), true)
	must(t, errors.Join(set(first, true), set(second, false), set(second, true)))
}

func TestLogIsMadeByItsFirstLineAndNeverStopsTheWork(t *testing.T) {
	log := &state.Log{Dir: filepath.Join(t.TempDir(), "logs")}
	equal(t, "path before", log.Path(), "")
	log.Line("one")
	log.Flush()
	equal(t, "content", contentOf(log.Path()), "one\n")
	for _, other := range []*state.Log{nil, {Dir: log.Path()}} {
		other.Line("two")
		other.Flush()
		equal(t, "path", other.Path(), "")
	}
}

func TestFolderNeverLeadsToThisHostsFiles(t *testing.T) {
	root, outside := t.TempDir(), filepath.Join(t.TempDir(), "secret")
	put(t, outside, "outside")
	put(t, root+"/sys/devices/card/state", "inside")
	for name, target := range map[string]string{
		"absolute": "/sys/devices/card", "climbing": "../../../../../sys/devices/card", "out": outside, "up": "../../../../../../../.." + outside, "loop": "loop",
	} {
		must(t, os.Symlink(target, root+"/sys/"+name))
	}
	folder, err := bundle.OpenFolder(root)
	must(t, err)
	view := exec.NewView(t.Context(), folder)
	for _, link := range []string{"/sys/absolute", "/sys/climbing"} {
		real, _ := view.RealPath(link)
		equal(t, link, []string{real, view.Value(link, "state")}, []string{"/sys/devices/card", "inside"})
	}
	for _, file := range []string{"/sys/out", "/sys/up", "/sys/loop", "/../../../../.." + outside, "/etc/passwd"} {
		if text, err := view.Text(file); !errors.Is(err, exec.ErrUnknown) || view.Lacks(file) {
			t.Errorf("%s: got %q, %v; want it unknown", file, text, err)
		}
	}
	equal(t, "a command is unknown", errors.Is(view.Query(exec.Run("true")).Failed(), exec.ErrUnknown), true)
	failsWith(t, folder.Apply(t.Context(), exec.Run("true"), exec.Discard).Failed(), "cannot be changed")
}
