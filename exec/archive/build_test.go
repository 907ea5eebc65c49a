package archive

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// tarOf takes entries written as "name=content", "name->target" for a symbolic link, or "name=>target" for a hard one.
func tarOf(t testing.TB, entries ...string) []byte {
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
		must(t, writer.WriteHeader(header))
		_, err := io.WriteString(writer, content)
		must(t, err)
	}
	must(t, writer.Close())
	return packed.Bytes()
}

func compress(t testing.TB, format string, plain []byte) []byte {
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
	must(t, err)
	_, err = writer.Write(plain)
	must(t, err)
	must(t, writer.Close())
	return packed.Bytes()
}

func tgzOf(t testing.TB, entries ...string) []byte { return compress(t, "gz", tarOf(t, entries...)) }

func debOf(t testing.TB, format string, entries ...string) []byte {
	deb := []byte("!<arch>\n")
	for _, part := range [][2]string{
		{"debian-binary", "2.0\n"}, {"control.tar.gz", "odd"}, {"data.tar." + format, string(compress(t, format, tarOf(t, entries...)))},
	} {
		deb = fmt.Appendf(deb, "%-48s%-10d`\n%s%s", part[0], len(part[1]), part[1], "\n"[:len(part[1])%2])
	}
	return deb
}

type rpmEntry struct {
	name, content      string
	inode, mode, links int
}

func rpmOf(t testing.TB, format string, entries ...rpmEntry) []byte {
	var payload []byte
	pad := func() { payload = append(payload, make([]byte, -len(payload)&3)...) }
	for _, e := range append(entries, rpmEntry{name: "TRAILER!!!"}) {
		payload = append(payload, "070701"...)
		for _, field := range []int{e.inode, e.mode, 0, 0, e.links, 0, len(e.content), 0, 0, 0, 0, len(e.name) + 1, 0} {
			payload = fmt.Appendf(payload, "%08X", field)
		}
		payload = append(payload, e.name+"\x00"...)
		pad()
		payload = append(payload, e.content...)
		pad()
	}
	lead := "\xed\xab\xee\xdb" + strings.Repeat("\x00", 92)
	const headerOf3Bytes = "\x8e\xad\xe8\x01\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x03abc"
	return append([]byte(lead+headerOf3Bytes+"\x00\x00\x00\x00\x00"+headerOf3Bytes), compress(t, format, payload)...)
}
