package archive

import (
	"bufio"
	"encoding/binary"
	"io"
	"strings"

	"github.com/cavaliergopher/cpio"
)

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
