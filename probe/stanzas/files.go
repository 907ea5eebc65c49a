package stanzas

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"ibwizard/probe"
)

// MainFile is where reading starts. Proxmox keeps changes in PendingFile, which replaces it at the next boot.
const (
	MainFile    = "/etc/network/interfaces"
	PendingFile = MainFile + ".new"
)

// Reader follows the source lines as one of the two programs does.
type Reader struct {
	Host *probe.Host
	// Two is true for ifupdown2.
	Two bool
	// Lines gives a file's lines. It may leave out those that do not matter.
	Lines func(file string) []probe.Line
}

// BootFile is the main file as the next boot will find it.
func BootFile(host *probe.Host) string {
	if host.Exists("/etc/pve") && host.Exists(PendingFile) {
		return PendingFile
	}
	return MainFile
}

// Read gives the lines of all files in their order, and the patterns by which the files were found.
func (r Reader) Read() (lines []probe.Line, patterns []string) {
	var seen []string
	var read func(file string)
	read = func(file string) {
		if slices.Contains(seen, file) {
			return
		}
		seen = append(seen, file)
		for _, line := range r.Lines(file) {
			lines = append(lines, line)
			for _, pattern := range r.sourced(line) {
				patterns = append(patterns, pattern)
				for _, included := range r.Host.Glob(pattern) {
					if r.takes(line, included) {
						read(included)
					}
				}
			}
		}
	}
	main := BootFile(r.Host)
	patterns = []string{main}
	read(main)
	return lines, patterns
}

func (r Reader) sourced(line probe.Line) []string {
	words := strings.Fields(line.Text)
	if len(words) < 2 {
		return nil
	}
	var patterns []string
	for _, pattern := range words[1:] {
		if !path.IsAbs(pattern) {
			pattern = path.Join(path.Dir(line.File), pattern)
		}
		switch {
		case words[0] == "source":
			patterns = append(patterns, pattern)
		case words[0] == "source-directory" && !r.Two: // ifupdown2 does not know it
			patterns = append(patterns, path.Join(pattern, "*"))
		}
	}
	return patterns
}

var nameInDirectory = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)

func (Reader) takes(line probe.Line, file string) bool {
	if strings.HasPrefix(line.Text, "source-directory") {
		return nameInDirectory.MatchString(path.Base(file))
	}
	return !strings.HasPrefix(path.Base(file), ".")
}
