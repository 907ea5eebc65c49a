package archive

import (
	"archive/tar"
	"bufio"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"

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

// ErrNotArchive means that the first bytes are those of no known format.
var ErrNotArchive = text.Error("not a .tgz, .deb or .rpm file")

// walkPackage visits the files of a tarball, a Debian package or an RPM, told apart by content.
func walkPackage(source io.Reader, visit func(Member) error) error {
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

// WalkTar visits the members of a plain tar stream, within the limits.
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
