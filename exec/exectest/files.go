package exectest

import (
	"os"
	"path/filepath"
	"testing"

	"ibwizard/exec/exectest/check"
)

// Put writes a file, and the folders above it.
func Put(t testing.TB, file, content string) {
	t.Helper()
	check.Must(t, os.MkdirAll(filepath.Dir(file), 0o755))
	check.Must(t, os.WriteFile(file, []byte(content), 0o644))
}

// NoFile is the content of a file that cannot be read.
const NoFile = "(no file)"

// ContentOf reads a file.
func ContentOf(file string) string {
	content, err := os.ReadFile(file)
	if err != nil {
		return NoFile
	}
	return string(content)
}

// NamesIn lists a folder, sorted.
func NamesIn(t testing.TB, dir string) []string {
	t.Helper()
	entries, err := os.ReadDir(dir)
	check.Must(t, err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}
