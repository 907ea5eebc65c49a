package bundle

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ibwizard/exec"
	"ibwizard/exec/archive"
	"ibwizard/exec/text"
)

var (
	errNotBundle = text.Error("it is not a bundle from `ibwizard report`; unpack any other archive and name the folder that holds sys/")
	errCutShort  = text.Error("it is damaged: it is cut short, as by a copy that did not finish; " +
		"copy it again, or make a new one with `ibwizard report`")
	errDamagedBundle = text.Error("it is damaged; copy it again, or make a new one with `ibwizard report`")
)

// Open opens a bundle, packed or not, or a folder that holds sys/. It also returns the bundle's ports.
func Open(location string, dialects []Dialect) ([]exec.Machine, []string, error) {
	file, found := bundleAt(location)
	if !found {
		folder, err := OpenFolder(location)
		return []exec.Machine{folder}, nil, err
	}
	source, err := os.Open(file)
	if err != nil {
		return nil, nil, err
	}
	defer source.Close()
	bundle, err := Read(source)
	if err != nil {
		return nil, nil, text.Errorf("%s: %w", location, err)
	}
	var machines []exec.Machine
	for _, recording := range bundle.Hosts {
		machines = append(machines, NewReplay(recording, dialects))
	}
	return machines, bundle.Ports, nil
}

// bundleAt finds the file to read. It is false for a folder that holds no unpacked report.
func bundleAt(location string) (string, bool) {
	if info, err := os.Stat(location); err != nil || !info.IsDir() {
		return location, true
	}
	files := []string{path.Join(location, bundleData)}
	if _, err := OpenFolder(location); err != nil {
		files = append(files, path.Join(location, bundleDir, bundleData))
	}
	for _, file := range files {
		if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() {
			return file, true
		}
	}
	return "", false
}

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
	case errors.Is(err, errNotBundle) || errors.Is(err, errCutShort):
		return Bundle{}, err
	}
	return Bundle{}, text.Errorf("it cannot be read (%w); copy it again, or make a new one with `ibwizard report`", err)
}

func bundleText(source io.Reader, layers int) ([]byte, error) {
	const tarMagicOffset, tarHeaderSize = 257, 512
	reader := bufio.NewReader(&boundedReader{source: source})
	start, err := reader.Peek(tarHeaderSize)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case len(start) == 0:
		return nil, errCutShort
	case bytes.HasPrefix(start, []byte(bundleDir+"/")) || bytes.HasPrefix(start[min(len(start), tarMagicOffset):], []byte("ustar")):
		return bundleInTar(reader)
	case bytes.HasPrefix(bytes.TrimLeft(start, "\ufeff\xff\xfe\x00 \t\r\n"), []byte("{")):
		return readJSON(reader)
	case layers == 0:
		return nil, errNotBundle
	}
	plain, err := archive.Decompress(reader)
	if errors.Is(err, archive.ErrNotArchive) {
		err = errNotBundle
	}
	if err != nil {
		return nil, err
	}
	defer plain.Close()
	return bundleText(plain, layers-1)
}

func bundleInTar(reader io.Reader) (data []byte, err error) {
	err = archive.WalkTar(reader, func(m archive.Member) (err error) {
		if m.Size > MaxSize {
			return errBundleTooLarge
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
		return nil, errNotBundle
	}
	return data, nil
}

// readJSON stops at the first entry too many. It takes the byte-order marks that editors add.
func readJSON(source io.Reader) ([]byte, error) {
	text := &boundedReader{source: transform.NewReader(source, unicode.BOMOverride(transform.Nop))}
	return io.ReadAll(io.TeeReader(text, &entryCounter{}))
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
		return Bundle{}, errNotBundle
	case err != nil || bundle.Format < 1 || len(bundle.Hosts) == 0 || bundle.Hosts[0].Host != "":
		return Bundle{}, errDamagedBundle
	}
	if err := bundle.checkLimits(); err != nil {
		return Bundle{}, err
	}
	return bundle, nil
}
