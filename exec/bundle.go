package exec

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"slices"
)

// BundleFormat is the version of a support bundle. A release reads all earlier ones.
const BundleFormat = 1

// MaxBundleSize bounds what is read into memory. A real bundle is under a megabyte.
const MaxBundleSize = 64 << 20

const (
	bundleDir  = "ibwizard-report"
	bundleData = "bundle.json"
)

// Bundle is the part of a support archive that can be replayed.
type Bundle struct {
	Format  int    `json:"format"`
	Version string `json:"version"`
	// Ports are those that the report was asked for.
	Ports []string    `json:"ports,omitempty"`
	Hosts []Recording `json:"hosts"`
}

// Archive packs the bundle as a .tar.gz, beside files that are there for people to read.
func (b Bundle) Archive(readable map[string][]byte) ([]byte, error) {
	b.Format = BundleFormat
	data, err := json.MarshalIndent(b, "", " ")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{bundleData: data}
	maps.Copy(files, readable)
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	writer := tar.NewWriter(zipper)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		header := &tar.Header{Name: path.Join(bundleDir, name), Mode: 0o644, Size: int64(len(files[name])), ModTime: b.Hosts[0].Time}
		if err := writer.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := writer.Write(files[name]); err != nil {
			return nil, err
		}
	}
	err = errors.Join(writer.Close(), zipper.Close())
	return packed.Bytes(), err
}

// ReadBundle reads an archive in memory.
func ReadBundle(archive io.Reader) (Bundle, error) {
	var data []byte
	var total int64
	err := walkArchive(archive, func(m member) (err error) {
		if total += m.size; total > MaxBundleSize {
			return fmt.Errorf("it unpacks to more than the limit of %s", Size(MaxBundleSize))
		}
		if path.Base(m.name) == bundleData {
			data, err = io.ReadAll(m.body)
		}
		return err
	})
	if errors.Is(err, errNotArchive) || (err == nil && data == nil) {
		err = errors.New("it is not a bundle from `ibwizard report`; unpack any other archive and name the folder that holds sys/")
	}
	if err != nil {
		return Bundle{}, err
	}
	return parseBundle(data)
}

func parseBundle(data []byte) (Bundle, error) {
	var bundle Bundle
	err := json.Unmarshal(data, &bundle)
	switch {
	case bundle.Format > BundleFormat:
		return Bundle{}, fmt.Errorf("its format, %d, is from a newer ibwizard", bundle.Format)
	case err != nil || bundle.Format < 1 || len(bundle.Hosts) == 0 || bundle.Hosts[0].Host != "":
		return Bundle{}, errors.New("it is damaged")
	}
	return bundle, nil
}

// OpenRecorded opens a bundle, packed or not, or a folder that holds sys/. It also returns the bundle's ports.
func OpenRecorded(location string) ([]Machine, []string, error) {
	file, err := os.Open(location)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	var bundle Bundle
	if info, statErr := file.Stat(); statErr != nil || !info.IsDir() {
		bundle, err = ReadBundle(file)
	} else if data, readErr := readFile(path.Join(location, bundleData), MaxBundleSize); readErr == nil {
		bundle, err = parseBundle(data)
	} else {
		folder, err := OpenFolder(location)
		return []Machine{folder}, nil, err
	}
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", location, err)
	}
	var machines []Machine
	for _, recording := range bundle.Hosts {
		machines = append(machines, NewReplay(recording))
	}
	return machines, bundle.Ports, nil
}
