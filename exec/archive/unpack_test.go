package archive

import (
	"archive/tar"
	"bytes"
	"os"
	"testing"

	"ibwizard/exec"
	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
)

// unpackInto replaces the folder dir/to, which holds the file "earlier".
func unpackInto(t *testing.T, archive []byte) (dir string, err error) {
	dir = t.TempDir()
	exectest.Put(t, dir+"/archive", string(archive))
	exectest.Put(t, dir+"/to/earlier", "earlier")
	return dir, Unpack(exec.Unpack{Archive: dir + "/archive", To: dir + "/to/"})
}

func TestUnpackEveryFormat(t *testing.T) {
	entries := []string{"./bin/flint=tool", "./bin/hard=>./bin/flint", "./bin/soft->flint",
		"./bin/system->/bin/sh", "./bin/up->../../archive"}
	rpmEntries := []rpmEntry{
		{"./bin", "", 1, 0o40755, 2}, {"./bin/hard", "", 2, 0o104777, 2}, {"./bin/flint", "tool", 2, 0o104777, 2},
		{"/bin/soft", "flint", 3, 0o120777, 1}, {"./bin/system", "/bin/sh", 4, 0o120777, 1},
	}
	for name, archive := range map[string][]byte{
		"tgz": exectest.TgzOf(t, entries...), "padded tgz": append(exectest.TgzOf(t, entries...), make([]byte, 512)...),
		"deb gz": debOf(t, "gz", entries...), "deb xz": debOf(t, "xz", entries...), "deb zst": debOf(t, "zst", entries...),
		"rpm gz": rpmOf(t, "gz", rpmEntries...), "rpm xz": rpmOf(t, "xz", rpmEntries...), "rpm zst": rpmOf(t, "zst", rpmEntries...),
	} {
		t.Run(name, func(t *testing.T) {
			dir, err := unpackInto(t, archive)
			check.Must(t, err)
			names := exectest.NamesIn(t, dir+"/to/bin")
			check.Equal(t, "names", names, []string{"flint", "hard", "soft"})
			for _, name := range names {
				check.Equal(t, name, exectest.ContentOf(dir+"/to/bin/"+name), "tool")
			}
			info, err := os.Stat(dir + "/to/bin/flint")
			check.Must(t, err)
			check.Equal(t, "mode, less what the umask decides", info.Mode()&^0o055, 0o700)
			check.Equal(t, "earlier content", exectest.ContentOf(dir+"/to/earlier"), exectest.NoFile)
		})
	}
}

func TestRefusedArchiveChangesNothing(t *testing.T) {
	whole := exectest.TgzOf(t, "a=content")
	var huge bytes.Buffer
	check.Must(t, tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "a", Size: MaxUnpackedSize + 1}))
	for name, test := range map[string]struct {
		archive []byte
		reason  string
	}{
		"empty":           {nil, "not a .tgz"},
		"an error page":   {[]byte("<html>Not found</html>"), "not a .tgz"},
		"a cut package":   {debOf(t, "gz")[:80], "not a .tgz"},
		"truncated":       {whole[:len(whole)-20], "damaged"},
		"one wrong byte":  {bytes.Replace(whole, []byte("content"), []byte("kontent"), 1), "damaged"},
		"too large":       {exectest.Compress(t, "gz", huge.Bytes()), "limit of 8 GiB"},
		"a climbing path": {exectest.TgzOf(t, "a=1", "../escaped=1"), "leaves the folder"},
		"absolute":        {exectest.TgzOf(t, "/escaped=1"), "leaves the folder"},
		"through links":   {exectest.TgzOf(t, "a->.", "a/b->..", "b/escaped=1"), "archive"},
		"a hard link out": {exectest.TgzOf(t, "a=>../archive"), "escapes"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, err := unpackInto(t, test.archive)
			check.FailsWith(t, err, test.reason)
			names := exectest.NamesIn(t, dir)
			check.Equal(t, "what is there", append(names, exectest.ContentOf(dir+"/to/earlier")), []string{"archive", "to", "earlier"})
		})
	}
}
