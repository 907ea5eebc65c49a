package archive

import (
	"bufio"
	"bytes"
	"io"
	"strconv"
	"strings"
)

// debPayload finds data.tar.* in the ar container.
func debPayload(reader *bufio.Reader) (io.Reader, error) {
	skip := int64(len("!<arch>\n"))
	for {
		var header [60]byte
		if _, err := io.CopyN(io.Discard, reader, skip); err != nil {
			return nil, ErrNotArchive
		}
		if _, err := io.ReadFull(reader, header[:]); err != nil {
			return nil, ErrNotArchive
		}
		size, err := strconv.ParseInt(strings.TrimSpace(string(header[48:58])), 10, 64)
		if err != nil || size < 0 {
			return nil, ErrNotArchive
		}
		if bytes.HasPrefix(header[:], []byte("data.tar")) {
			return io.LimitReader(reader, size), nil
		}
		skip = size + size%2
	}
}
