package archive

import (
	"bytes"
	"io"
	"testing"

	"ibwizard/exec/exectest"
	"ibwizard/exec/exectest/check"
)

func TestEndlessArchiveIsRefused(t *testing.T) {
	err := walkMembers(func(Member) error { return nil }, func() (Member, error) { return Member{Name: "again"}, nil })
	check.FailsWith(t, err, "limit of 100000 entries")
}

func FuzzWalkArchive(f *testing.F) {
	f.Add(exectest.TgzOf(f, "a=b"))
	f.Add(debOf(f, "zst", "a=b"))
	f.Add(rpmOf(f, "gz", rpmEntry{"a", "b", 1, 0o100644, 2}))
	f.Fuzz(func(t *testing.T, packed []byte) {
		_ = walkPackage(bytes.NewReader(packed), func(m Member) error {
			read, err := io.Copy(io.Discard, m.Body)
			check.Equal(t, "within the size that the limits count", read <= m.Size, true)
			return err
		})
	})
}
