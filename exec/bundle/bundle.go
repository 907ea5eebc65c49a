// Package bundle records what is read from a host, and packs that as a support bundle.
// It opens a bundle, or a copy of a host's files, as an exec.Machine that cannot be changed.
package bundle

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
)

// Format is the version of a support bundle. A release reads all earlier ones.
const Format = 1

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
	b.Format = Format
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
