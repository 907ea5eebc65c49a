package bundle

import (
	"os"
	"path"

	"ibwizard/exec"
	"ibwizard/exec/text"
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
