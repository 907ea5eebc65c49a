package archive

import (
	"fmt"
	"strings"
	"testing"

	"ibwizard/exec/exectest"
)

func debOf(t testing.TB, format string, entries ...string) []byte {
	deb := []byte("!<arch>\n")
	for _, part := range [][2]string{
		{"debian-binary", "2.0\n"}, {"control.tar.gz", "odd"},
		{"data.tar." + format, string(exectest.Compress(t, format, exectest.TarOf(t, entries...)))},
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
	return append([]byte(lead+headerOf3Bytes+"\x00\x00\x00\x00\x00"+headerOf3Bytes), exectest.Compress(t, format, payload)...)
}
