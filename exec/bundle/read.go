package bundle

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"path"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ibwizard/exec/archive"
	"ibwizard/exec/text"
)

var (
	// ErrNotBundle means that a file is of another kind.
	ErrNotBundle = text.Error("it is not a bundle from `ibwizard report`; unpack any other archive, and name the folder that holds bundle.json or sys/")
	errCutShort  = text.Error("it is damaged: it is cut short, as by a copy that did not finish; " +
		"copy it again, or make a new one with `ibwizard report`")
	errDamagedBundle = text.Error("it is damaged; copy it again, or make a new one with `ibwizard report`")
)

// Read reads a report in memory: its archive, compressed or not, or its bundle.json alone.
func Read(source io.Reader) (Bundle, error) {
	// A browser or a mail program may compress a report once more.
	const layers = 2
	data, err := bundleText(source, layers)
	var limit limitError
	switch {
	case err == nil:
		return parseBundle(data)
	case errors.As(err, &limit):
		return Bundle{}, limit
	case errors.Is(err, io.ErrUnexpectedEOF):
		return Bundle{}, errCutShort
	case errors.Is(err, ErrNotBundle) || errors.Is(err, errCutShort):
		return Bundle{}, err
	}
	return Bundle{}, text.Errorf("it cannot be read (%w); copy it again, or make a new one with `ibwizard report`", err)
}

func bundleText(source io.Reader, layers int) ([]byte, error) {
	const tarHeaderSize = 512
	reader := bufio.NewReader(&boundedReader{source: source})
	start, err := reader.Peek(tarHeaderSize)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case len(start) == 0:
		return nil, errCutShort
	case startsTar(start):
		return bundleInTar(reader)
	case startsJSON(start):
		return readJSON(reader)
	case layers == 0:
		return nil, ErrNotBundle
	}
	plain, err := archive.Decompress(reader)
	if errors.Is(err, archive.ErrNotArchive) {
		err = ErrNotBundle
	}
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	return bundleText(plain, layers-1)
}

// startsTar also knows a report's archive that is cut off before the magic word.
func startsTar(start []byte) bool {
	const magicOffset = 257
	magic := start[min(len(start), magicOffset):]
	return bytes.HasPrefix(start, []byte(bundleDir+"/")) || bytes.HasPrefix(magic, []byte("ustar"))
}

func startsJSON(start []byte) bool {
	decoded, _ := io.ReadAll(asUTF8(bytes.NewReader(start))) // the last character may be cut
	return bytes.HasPrefix(bytes.TrimSpace(decoded), []byte("{"))
}

// asUTF8 goes by the byte-order mark that some editors add. Without one, the text is UTF-8 already.
func asUTF8(source io.Reader) io.Reader {
	return transform.NewReader(source, unicode.BOMOverride(transform.Nop))
}

func bundleInTar(reader io.Reader) (data []byte, err error) {
	err = archive.WalkTar(reader, func(m archive.Member) (err error) {
		if m.Size > MaxSize {
			return tooLarge()
		}
		if path.Base(m.Name) == bundleData && data == nil {
			data, err = readJSON(m.Body)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	// The checksum comes after the last entry. What follows the checksum does not matter.
	if _, err := io.Copy(io.Discard, reader); err != nil && !errors.Is(err, gzip.ErrHeader) {
		return nil, err
	}
	if data == nil {
		return nil, ErrNotBundle
	}
	return data, nil
}

// readJSON stops at the first entry too many.
func readJSON(source io.Reader) ([]byte, error) {
	return io.ReadAll(io.TeeReader(&boundedReader{source: asUTF8(source)}, &entryCounter{}))
}

func parseBundle(data []byte) (Bundle, error) {
	var bundle Bundle
	err := json.Unmarshal(data, &bundle)
	var syntax *json.SyntaxError
	switch {
	case bundle.Format > Format:
		return Bundle{}, text.Errorf("its format, %d, is from a newer ibwizard", bundle.Format)
	case errors.As(err, &syntax) && syntax.Offset >= int64(len(data)):
		return Bundle{}, errCutShort
	case err == nil && bundle.Format == 0 && len(bundle.Hosts) == 0:
		return Bundle{}, ErrNotBundle
	case err != nil || bundle.Format < 1 || len(bundle.Hosts) == 0 || bundle.Hosts[0].Host != "":
		return Bundle{}, errDamagedBundle
	}
	if err := bundle.checkLimits(); err != nil {
		return Bundle{}, err
	}
	return bundle, nil
}
