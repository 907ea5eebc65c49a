package firmware

import (
	"archive/zip"
	"bytes"
	"testing"

	"ibwizard/steps"
)

func FuzzParseImages(f *testing.F) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	member, _ := archive.Create("../fw.bin")
	_, _ = member.Write([]byte("firmware"))
	_ = archive.Close()
	for _, seed := range []string{packed.String(), packed.String()[:40], "", "<html>", "\x1f\x8b", "MLNX.MFA2", "firmware"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		images, err := parseImages("/fw", content)
		size := 0
		for _, each := range images {
			size += len(each.data)
		}
		if steps.Refused(err) == (len(images) > 0) || len(images) > MaxZipEntries || size > MaxImageSize {
			t.Errorf("%d images of %d bytes, and %v", len(images), size, err)
		}
	})
}
