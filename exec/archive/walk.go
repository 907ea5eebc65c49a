package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/cavaliergopher/cpio"
	"github.com/klauspost/compress/zstd"
	"github.com/ulikunitz/xz"

	"ibwizard/exec/text"
)

// Member is one entry of an archive.
type Member struct {
	Name string
	Mode fs.FileMode
	Size int64
	// Target is set for a symbolic link, and for a hard link, whose mode is that of a file.
	Target string
	Body   io.Reader
}

var ErrNotArchive = text.Error("not a .tgz, .deb or .rpm file")

// Walk visits the files of a tarball, a Debian package or an RPM, told apart by content.
func Walk(source io.Reader, visit func(Member) error) error {
	reader := bufio.NewReader(source)
	walk := WalkTar
	var payload io.Reader = reader
	var err error
	switch magic, _ := reader.Peek(8); {
	case string(magic) == "!<arch>\n":
		payload, err = debPayload(reader)
	case bytes.HasPrefix(magic, []byte("\xed\xab\xee\xdb")):
		walk, err = walkCpio, skipRPMHeaders(reader)
	}
	if err != nil {
		return err
	}
	plain, err := Decompress(bufio.NewReader(payload))
	if err != nil {
		return err
	}
	defer plain.Close()
	if err := walk(plain, visit); err != nil {
		return err
	}
	// The checksum comes after the last entry and its padding. What follows the checksum does not matter.
	const longestPadding = 1 << 20
	if _, err := io.Copy(io.Discard, io.LimitReader(plain, longestPadding)); err != nil && !errors.Is(err, gzip.ErrHeader) {
		return damagedArchive(err)
	}
	return nil
}

func damagedArchive(cause error) error {
	if errors.Is(cause, io.ErrUnexpectedEOF) {
		return text.Errorf("the archive is damaged: it is cut short (%w); copy or download it again", cause)
	}
	return text.Errorf("the archive is damaged: %w", cause)
}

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

// skipRPMHeaders passes the lead, the signature (padded to 8 bytes) and the header.
func skipRPMHeaders(reader *bufio.Reader) error {
	const leadSize, indexEntrySize = 96, 16
	if _, err := reader.Discard(leadSize); err != nil {
		return ErrNotArchive
	}
	for _, alignment := range []int64{8, 1} {
		var intro struct{ Magic, _, Entries, Size uint32 }
		if binary.Read(reader, binary.BigEndian, &intro) != nil || intro.Magic != 0x8eade801 {
			return ErrNotArchive
		}
		length := int64(intro.Entries)*indexEntrySize + int64(intro.Size)
		if _, err := io.CopyN(io.Discard, reader, (length+alignment-1)/alignment*alignment); err != nil {
			return ErrNotArchive
		}
	}
	return nil
}

func WalkTar(source io.Reader, visit func(Member) error) error {
	reader := tar.NewReader(source)
	return walkMembers(visit, func() (Member, error) {
		header, err := reader.Next()
		if err != nil {
			return Member{}, err
		}
		return Member{header.Name, header.FileInfo().Mode(), header.Size, header.Linkname, reader}, nil
	})
}

func walkCpio(source io.Reader, visit func(Member) error) error {
	reader := cpio.NewReader(source)
	// Of a file with several names, all but the last come empty. They are visited again, as links to that one.
	emptyNames := map[int64][]string{}
	var links []Member
	return walkMembers(visit, func() (m Member, err error) {
		if len(links) > 0 {
			m, links = links[0], links[1:]
			return m, nil
		}
		header, err := reader.Next()
		if err != nil {
			return Member{}, err
		}
		m = Member{strings.TrimPrefix(header.Name, "/"), header.FileInfo().Mode(), header.Size, header.Linkname, reader}
		switch {
		case !m.Mode.IsRegular() || header.Links < 2:
		case m.Size == 0:
			emptyNames[header.Inode] = append(emptyNames[header.Inode], m.Name)
		default:
			for _, name := range emptyNames[header.Inode] {
				links = append(links, Member{Name: name, Target: m.Name, Body: strings.NewReader("")})
			}
			delete(emptyNames, header.Inode)
		}
		return m, nil
	})
}

// Limits for archives, far above NVIDIA's largest driver bundle.
const (
	MaxEntries      = 100_000
	MaxUnpackedSize = 8 << 30
)

func walkMembers(visit func(Member) error, next func() (Member, error)) error {
	var total int64
	for range MaxEntries + 1 {
		m, err := next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return damagedArchive(err)
		}
		if m.Size < 0 || m.Size > MaxUnpackedSize-total {
			return text.Errorf("the archive unpacks to more than the limit of %s", text.Size(MaxUnpackedSize))
		}
		total += m.Size
		if err := visit(m); err != nil {
			return err
		}
	}
	return text.Errorf("the archive has more than the limit of %d entries", MaxEntries)
}
