package bundle

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
)

// Limits for a bundle, which is read into memory. A real one is under a megabyte, with some thousands of entries.
const (
	MaxSize = 64 << 20
	// MaxEntries counts the items of all lists: reads, names, interfaces and so on.
	MaxEntries = 200_000

	maxBundleHosts = 64
	maxBundlePorts = 1024
	maxBundleLines = 1_000_000
	maxBundleDepth = 32
	// maxAttributeSize is a page on the processors with the largest ones, and sysfs shows no more.
	maxAttributeSize = 64 << 10
	// maxSysfsEntries leaves room for thousands of virtual functions.
	maxSysfsEntries = 16384
)

// limitError names the limit that a bundle is past.
type limitError string

func (e limitError) Error() string {
	return text.F("it holds more than the limit of %s, which no real report does; make a new one with `ibwizard report`", string(e))
}

func tooMany(limit int, what string) error { return limitError(fmt.Sprint(limit, " ", what)) }

var errBundleTooLarge = limitError(text.F("%s unpacked", text.Size(MaxSize)))

// boundedReader fails once it has passed on more than MaxBundleSize.
type boundedReader struct {
	source io.Reader
	read   int
}

func (r *boundedReader) Read(buffer []byte) (int, error) {
	if r.read > MaxSize {
		return 0, errBundleTooLarge
	}
	n, err := r.source.Read(buffer)
	r.read += n
	return n, err
}

// entryCounter counts the items of lists in JSON as it passes. Decoded, an item of two bytes takes hundreds.
type entryCounter struct {
	entries           int
	open              []byte
	inString, escaped bool
}

func (c *entryCounter) Write(text []byte) (int, error) {
	for _, b := range text {
		switch {
		case c.escaped:
			c.escaped = false
		case c.inString:
			c.escaped, c.inString = b == '\\', b != '"'
		case b == '"':
			c.inString = true
		case b == '[' || b == '{':
			c.open = append(c.open, b)
		case (b == ']' || b == '}') && len(c.open) > 0:
			c.open = c.open[:len(c.open)-1]
		}
		if startsItem := b == '[' || b == ','; startsItem && !c.inString && bytes.HasSuffix(c.open, []byte("[")) {
			c.entries++
		}
		if c.entries > MaxEntries {
			return 0, tooMany(MaxEntries, "entries")
		}
		if len(c.open) > maxBundleDepth {
			return 0, tooMany(maxBundleDepth, "levels of nesting")
		}
	}
	return len(text), nil
}

// checkLimits refuses what the probes would turn into far more memory than it takes here.
func (b Bundle) checkLimits() error {
	if len(b.Hosts) > maxBundleHosts {
		return tooMany(maxBundleHosts, "hosts")
	}
	if len(b.Ports) > maxBundlePorts {
		return tooMany(maxBundlePorts, "ports")
	}
	lines := 0
	for _, host := range b.Hosts {
		for _, reading := range host.Reads {
			if err := reading.checkLimits(); err != nil {
				return err
			}
			if lines += reading.lines(); lines > maxBundleLines {
				return tooMany(maxBundleLines, "lines")
			}
		}
	}
	return nil
}

func (r Reading) lines() int {
	lines := bytes.Count(r.Response.Data, []byte("\n"))
	if r.Response.Output != nil {
		lines += strings.Count(r.Response.Output.Text, "\n")
	}
	return lines
}

// checkLimits holds an answer to what a real host can give.
func (r Reading) checkLimits() error {
	subject, response := r.Request.Subject, r.Response
	inSysfs := strings.HasPrefix(subject, "/sys/")
	switch {
	case inSysfs && len(response.Data) > maxAttributeSize:
		return limitError(text.F("%s in a file of sysfs", text.Size(maxAttributeSize)))
	case inSysfs && len(response.Names) > maxSysfsEntries:
		return tooMany(maxSysfsEntries, "entries in a folder of sysfs")
	case len(response.Data) > exec.MaxFileSize:
		return limitError(text.F("%s in one file", text.Size(exec.MaxFileSize)))
	case response.Output != nil && len(response.Output.Text) > 4*exec.MaxKeptOutput:
		return limitError(text.F("%s of output from one command", text.Size(4*exec.MaxKeptOutput)))
	case strings.HasPrefix(subject, state.Dir+"/") && strings.HasSuffix(subject, ".json"):
		_, err := new(entryCounter).Write(response.Data)
		return err
	}
	return nil
}
