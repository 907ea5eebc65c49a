package exec

import (
	"fmt"
	"io/fs"
	"path"
	"strings"
	"time"

	"al.essio.dev/pkg/shellescape"
)

// Op is something to do to a machine, as plain data.
type Op interface {
	// Shell is a line that does the same when pasted into a root shell.
	Shell() string
}

// Quote writes words so that a POSIX shell reads them back unchanged.
func Quote(words ...string) string { return shellescape.QuoteCommand(words) }

// Command runs a program. No shell is involved.
type Command struct {
	Argv    []string      `json:"argv"`
	Env     []string      `json:"env,omitempty"`
	Stdin   Blob          `json:"stdin,omitempty"`
	Timeout time.Duration `json:"timeout,omitempty"`
	// Steady commands, such as a package manager, do harm when interrupted. Only their timeout stops them.
	Steady bool `json:"steady,omitempty"`
}

// Run makes a Command from its words.
func Run(argv ...string) Command { return Command{Argv: argv} }

// Within sets the timeout.
func (c Command) Within(timeout time.Duration) Command {
	c.Timeout = timeout
	return c
}

// Shell implements Op.
func (c Command) Shell() string {
	var words []string
	if len(c.Stdin) > 0 {
		words = append(words, printLine(string(c.Stdin)), "|")
	}
	for _, setting := range c.Env {
		name, value, _ := strings.Cut(setting, "=")
		words = append(words, name+"="+Quote(value))
	}
	return strings.Join(append(words, Quote(c.Argv...)), " ")
}

// WriteFile replaces a file atomically. An existing file keeps its mode and owner.
type WriteFile struct {
	Path    string
	Content Blob
	Mode    fs.FileMode
	// Before is what the plan saw there; nil for no file.
	Before *Blob
}

// Shell implements Op.
func (w WriteFile) Shell() string {
	write := printLine(string(w.Content)) + " > " + Quote(w.Path)
	if w.Before != nil {
		return write
	}
	return fmt.Sprintf("install -D -m %o /dev/null %s && %s", w.Mode, Quote(w.Path), write)
}

// RemoveFile deletes a file, if it is there.
type RemoveFile struct {
	Path   string
	Before *Blob
	// AndDir removes the folder too, when that leaves it empty.
	AndDir bool
}

// Shell implements Op.
func (r RemoveFile) Shell() string {
	if r.AndDir {
		return Quote("rm", "-f", r.Path) + " && " + Quote("rmdir", "--ignore-fail-on-non-empty", path.Dir(r.Path))
	}
	return Quote("rm", "-f", r.Path)
}

// CopyIn stores bytes that were read and checked earlier, so that a later change to their source does not matter.
type CopyIn struct {
	From string
	// Member names the entry, when From is a zip file.
	Member string
	To     string
	Data   Blob
}

// Shell implements Op.
func (c CopyIn) Shell() string {
	if c.Member != "" {
		return Quote("unzip", "-p", c.From, c.Member) + " | " + Quote("install", "-D", "-m", "600", "/dev/stdin", c.To)
	}
	return Quote("install", "-D", "-m", "600", c.From, c.To)
}

// SetAttribute writes a value and a newline to a kernel file.
type SetAttribute struct{ Path, Value string }

// Shell implements Op.
func (s SetAttribute) Shell() string { return printLine(s.Value+"\n") + " > " + Quote(s.Path) }

// Download fetches an https address.
type Download struct{ URL, To string }

// Shell implements Op.
func (d Download) Shell() string {
	return Quote("curl", "-fL", "--proto", "=https", "--create-dirs", "-o", d.To, d.URL)
}

// Unpack extracts a .tgz, .deb or .rpm into a folder, which it replaces. It runs nothing from the archive.
type Unpack struct{ Archive, To string }

// Shell implements Op.
func (u Unpack) Shell() string {
	prepare := Quote("rm", "-rf", u.To) + " && " + Quote("mkdir", "-p", u.To) + " && "
	switch strings.ToLower(path.Ext(u.Archive)) {
	case ".deb":
		return prepare + Quote("dpkg-deb", "-x", u.Archive, u.To)
	case ".rpm":
		return prepare + Quote("rpm2cpio", u.Archive) + " | " + Quote("cpio", "-id", "-D", u.To)
	}
	return prepare + Quote("tar", "-xzf", u.Archive, "-C", u.To)
}

// Lock takes or gives up the right to change a host. The kernel frees it when the holder dies.
type Lock struct {
	Path    string
	Release bool
}

// Shell implements Op.
func (l Lock) Shell() string { return Quote("flock", "-n", l.Path, "true") }

func printLine(text string) string {
	body, ended := strings.CutSuffix(text, "\n")
	switch {
	case !ended:
		return "printf %s " + Quote(text)
	case Quote(body) == body && !strings.HasPrefix(body, "-"):
		return "echo " + body
	}
	return `printf '%s\n' ` + Quote(strings.Split(body, "\n")...)
}
