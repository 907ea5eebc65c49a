package archive

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"
)

// Decompress undoes gzip, xz or zstd, told apart by content.
func Decompress(reader *bufio.Reader) (io.ReadCloser, error) {
	switch magic, _ := reader.Peek(6); {
	case bytes.HasPrefix(magic, []byte("\x1f\x8b")):
		return gzip.NewReader(reader)
	case bytes.HasPrefix(magic, []byte("\xfd7zXZ")):
		plain, err := xz.NewReader(reader)
		return io.NopCloser(plain), err
	case bytes.HasPrefix(magic, []byte("\x28\xb5\x2f\xfd")):
		plain, err := zstd.NewReader(reader, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(256<<20))
		if err != nil {
			return nil, err
		}
		return plain.IOReadCloser(), nil
	}
	return nil, ErrNotArchive
}
