package bundle

import (
	"bytes"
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

// limitError says which limit a bundle is past.
type limitError string

func (e limitError) Error() string {
	return text.F("%s; make a new one with `ibwizard report`", string(e))
}

func pastLimit(format string, args ...any) error { return limitError(text.F(format, args...)) }

func tooLarge() error {
	return pastLimit("it holds more than the limit of %s unpacked, which no real report does", text.Size(MaxSize))
}

// boundedReader fails once it has passed on more than MaxSize.
type boundedReader struct {
	source io.Reader
	read   int
}

func (r *boundedReader) Read(buffer []byte) (int, error) {
	if r.read > MaxSize {
		return 0, tooLarge()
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

func (c *entryCounter) Write(data []byte) (int, error) {
	for _, b := range data {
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
			return 0, pastLimit("it holds more than the limit of %d entries, which no real report does", MaxEntries)
		}
		if len(c.open) > maxBundleDepth {
			return 0, pastLimit("it holds more than the limit of %d levels of nesting, so it is damaged", maxBundleDepth)
		}
	}
	return len(data), nil
}

// checkLimits refuses what the probes would turn into far more memory than it takes here.
func (b Bundle) checkLimits() error {
	if len(b.Hosts) > maxBundleHosts {
		return pastLimit("it holds more than the limit of %d hosts, which no real report does", maxBundleHosts)
	}
	if len(b.Ports) > maxBundlePorts {
		return pastLimit("it holds more than the limit of %d ports, which no real report does", maxBundlePorts)
	}
	lines := 0
	for _, host := range b.Hosts {
		for _, reading := range host.Reads {
			if err := reading.checkLimits(); err != nil {
				return err
			}
			if lines += reading.lines(); lines > maxBundleLines {
				return pastLimit("it holds more than the limit of %d lines, which no real report does", maxBundleLines)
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
		return pastLimit("it holds more than the limit of %s in a file of sysfs, which no real report does",
			text.Size(maxAttributeSize))
	case inSysfs && len(response.Names) > maxSysfsEntries:
		return pastLimit("it holds more than the limit of %d entries in a folder of sysfs, which no real report does",
			maxSysfsEntries)
	case len(response.Data) > exec.MaxFileSize:
		return pastLimit("it holds more than the limit of %s in one file, which no real report does",
			text.Size(exec.MaxFileSize))
	case response.Output != nil && len(response.Output.Text) > 4*exec.MaxKeptOutput:
		return pastLimit("it holds more than the limit of %s of output from one command, which no real report does",
			text.Size(4*exec.MaxKeptOutput))
	case strings.HasPrefix(subject, state.Dir+"/") && strings.HasSuffix(subject, ".json"):
		_, err := new(entryCounter).Write(response.Data)
		return err
	}
	return nil
}
