package exectest

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"ibwizard/exec/exectest/check"
)

// TarOf takes entries written as "name=content", "name->target" for a symbolic link, or "name=>target" for a hard one.
func TarOf(t testing.TB, entries ...string) []byte {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	for _, entry := range entries {
		name, content, _ := strings.Cut(entry, "=")
		header := &tar.Header{Name: name, Mode: 0o4777, Size: int64(len(content))}
		for arrow, kind := range map[string]byte{"->": tar.TypeSymlink, "=>": tar.TypeLink} {
			if name, target, found := strings.Cut(entry, arrow); found {
				header, content = &tar.Header{Name: name, Linkname: target, Typeflag: kind}, ""
			}
		}
		check.Must(t, writer.WriteHeader(header))
		_, err := io.WriteString(writer, content)
		check.Must(t, err)
	}
	check.Must(t, writer.Close())
	return packed.Bytes()
}

// Compress packs bytes as "xz", "zst" or "gz".
func Compress(t testing.TB, format string, plain []byte) []byte {
	var packed bytes.Buffer
	var writer io.WriteCloser
	var err error
	switch format {
	case "xz":
		writer, err = xz.NewWriter(&packed)
	case "zst":
		writer, err = zstd.NewWriter(&packed)
	default:
		writer, err = gzip.NewWriterLevel(&packed, gzip.NoCompression)
	}
	check.Must(t, err)
	_, err = writer.Write(plain)
	check.Must(t, err)
	check.Must(t, writer.Close())
	return packed.Bytes()
}

// TgzOf is TarOf, compressed.
func TgzOf(t testing.TB, entries ...string) []byte { return Compress(t, "gz", TarOf(t, entries...)) }
