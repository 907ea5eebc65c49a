package firmware

import (
	"archive/zip"
	"bytes"
	"io"
	"path"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// Limits for an image file, several times the largest real one.
const (
	MaxImageSize  = 256 << 20
	MaxZipEntries = 256
)

// image is one firmware image, held in memory from its first check to its burn.
type image struct {
	probe.Inspection
	file, member string
	data         exec.Blob
}

func (i image) name() string {
	if i.member != "" {
		return text.F("%s in %s", path.Base(i.member), path.Base(i.file))
	}
	return path.Base(i.file)
}

func badImage(format string, args ...any) error { return steps.Refuse("bad-image", format, args...) }

type loaded struct {
	images []image
	err    error
}

// loadImages reads a .bin, or every .bin in a .zip.
func loadImages(host *probe.Host, file, sha256 string) ([]image, error) {
	result := probe.Fact(host, "images:"+file+sha256, func() loaded {
		content, err := host.Live().Bytes(file, MaxImageSize)
		if err != nil {
			return loaded{err: badImage("%v", err)}
		}
		images, err := parseImages(file, content)
		if err == nil && sha256 != "" && content.SHA256() != sha256 {
			images = slices.DeleteFunc(images, func(i image) bool { return i.data.SHA256() != sha256 })
			if len(images) == 0 {
				err = steps.Refuse("wrong-sha256", "the SHA-256 of %s is %s, not %s", path.Base(file), content.SHA256(), sha256)
			}
		}
		return loaded{images, err}
	})
	return result.images, result.err
}

func parseImages(file string, content exec.Blob) ([]image, error) {
	name, start := path.Base(file), bytes.ToLower(bytes.TrimSpace(content[:min(len(content), 512)]))
	switch {
	case len(content) == 0:
		return nil, badImage("%s is empty; download it again", name)
	case bytes.Contains(start, []byte("<html")) || bytes.Contains(start, []byte("<!doctype")) || bytes.HasPrefix(start, []byte("<?xml")):
		return nil, badImage("%s is a web page (HTML), not firmware; the download failed", name)
	case bytes.HasPrefix(content, []byte("MLNX.MFA2")):
		return nil, badImage("%s is an MFA2 archive; ibwizard burns the .bin for one board", name)
	case bytes.HasPrefix(content, []byte("\x1f\x8b")):
		return nil, badImage("%s is a gzip archive; unpack it and name the .bin inside", name)
	case bytes.HasPrefix(content, []byte("PK")):
		images, err := unzip(file, content)
		if err != nil {
			return nil, badImage("%s: %v", name, err)
		}
		return images, nil
	}
	return []image{{file: file, data: content}}, nil
}

var noImageInZip = text.Plural("the zip holds %d item, and it is no .bin file", "the zip holds no .bin file among its %d items")

func unzip(file string, content []byte) ([]image, error) {
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return nil, text.Errorf("the zip is damaged or truncated (%w)", err)
	}
	if len(archive.File) > MaxZipEntries {
		return nil, text.Errorf("it has more than the limit of %d entries", MaxZipEntries)
	}
	var images []image
	room := uint64(MaxImageSize)
	for _, entry := range archive.File {
		// macOS adds a hidden twin of each file.
		if !strings.EqualFold(path.Ext(entry.Name), ".bin") || strings.HasPrefix(path.Base(entry.Name), "._") {
			continue
		}
		if entry.UncompressedSize64 > room {
			return nil, text.Errorf("it unpacks to more than the limit of %s", text.Size(MaxImageSize))
		}
		room -= entry.UncompressedSize64
		data, err := readEntry(entry)
		if err != nil {
			return nil, text.Errorf("the zip is damaged (%w)", err)
		}
		images = append(images, image{file: file, member: entry.Name, data: data})
	}
	if len(images) == 0 {
		return nil, text.Errorf("%s", noImageInZip.F(len(archive.File)))
	}
	return images, nil
}

// readEntry is bounded: the zip reader fails an entry that is longer than it says.
func readEntry(entry *zip.File) (exec.Blob, error) {
	reader, err := entry.Open()
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	return io.ReadAll(reader)
}

// Validate implements steps.Validator, with the checks that need no tool.
func (Step) Validate(env steps.Env) error {
	file := optionImage.Get(env)
	if file == "" {
		return nil
	}
	_, err := loadImages(env.Hosts[0], file, optionSHA256.Get(env))
	return err
}
