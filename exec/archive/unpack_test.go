package archive

import (
	"archive/tar"
	"bytes"
	"os"
	"testing"

	"ibwizard/exec"
)

// unpackInto replaces the folder dir/to, which holds the file "earlier".
func unpackInto(t *testing.T, archive []byte) (dir string, err error) {
	dir = t.TempDir()
	put(t, dir+"/archive", string(archive))
	put(t, dir+"/to/earlier", "earlier")
	return dir, apply(t, exec.Unpack{Archive: dir + "/archive", To: dir + "/to/"}).Failed()
}

func TestUnpackEveryFormat(t *testing.T) {
	entries := []string{"./bin/flint=tool", "./bin/hard=>./bin/flint", "./bin/soft->flint", "./bin/system->/bin/sh", "./bin/up->../../archive"}
	rpmEntries := []rpmEntry{
		{"./bin", "", 1, 0o40755, 2}, {"./bin/hard", "", 2, 0o104777, 2}, {"./bin/flint", "tool", 2, 0o104777, 2},
		{"/bin/soft", "flint", 3, 0o120777, 1}, {"./bin/system", "/bin/sh", 4, 0o120777, 1},
	}
	for name, archive := range map[string][]byte{
		"tgz": tgzOf(t, entries...), "padded tgz": append(tgzOf(t, entries...), make([]byte, 512)...),
		"deb gz": debOf(t, "gz", entries...), "deb xz": debOf(t, "xz", entries...), "deb zst": debOf(t, "zst", entries...),
		"rpm gz": rpmOf(t, "gz", rpmEntries...), "rpm xz": rpmOf(t, "xz", rpmEntries...), "rpm zst": rpmOf(t, "zst", rpmEntries...),
	} {
		t.Run(name, func(t *testing.T) {
			dir, err := unpackInto(t, archive)
			must(t, err)
			names, _ := local.listDir(dir + "/to/bin")
			equal(t, "names", names, []string{"flint", "hard", "soft"})
			for _, name := range names {
				equal(t, name, contentOf(dir+"/to/bin/"+name), "tool")
			}
			info, err := os.Stat(dir + "/to/bin/flint")
			must(t, err)
			equal(t, "mode, less what the umask decides", info.Mode()&^0o055, 0o700)
			equal(t, "earlier content", contentOf(dir+"/to/earlier"), noFile)
		})
	}
}

func TestRefusedArchiveChangesNothing(t *testing.T) {
	whole := tgzOf(t, "a=content")
	var huge bytes.Buffer
	must(t, tar.NewWriter(&huge).WriteHeader(&tar.Header{Name: "a", Size: MaxUnpackedSize + 1}))
	for name, test := range map[string]struct {
		archive []byte
		reason  string
	}{
		"empty":           {nil, "not a .tgz"},
		"an error page":   {[]byte("<html>Not found</html>"), "not a .tgz"},
		"a cut package":   {debOf(t, "gz")[:80], "not a .tgz"},
		"truncated":       {whole[:len(whole)-20], "damaged"},
		"one wrong byte":  {bytes.Replace(whole, []byte("content"), []byte("kontent"), 1), "damaged"},
		"too large":       {compress(t, "gz", huge.Bytes()), "limit of 8 GiB"},
		"a climbing path": {tgzOf(t, "a=1", "../escaped=1"), "leaves the folder"},
		"absolute":        {tgzOf(t, "/escaped=1"), "leaves the folder"},
		"through links":   {tgzOf(t, "a->.", "a/b->..", "b/escaped=1"), "archive"},
		"a hard link out": {tgzOf(t, "a=>../archive"), "escapes"},
	} {
		t.Run(name, func(t *testing.T) {
			dir, err := unpackInto(t, test.archive)
			failsWith(t, err, test.reason)
			names, _ := local.listDir(dir)
			equal(t, "what is there", append(names, contentOf(dir+"/to/earlier")), []string{"archive", "to", "earlier"})
		})
	}
}

func TestEndlessArchiveIsRefused(t *testing.T) {
	err := walkMembers(func(Member) error { return nil }, func() (Member, error) { return Member{name: "again"}, nil })
	failsWith(t, err, "limit of 100000 entries")
}
