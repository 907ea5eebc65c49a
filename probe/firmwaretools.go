package probe

import (
	"path"
	"regexp"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
)

// ToolsDir holds firmware tools that were unpacked for cards which the system's own do not serve.
const ToolsDir = state.Dir + "/tools"

// Toolset is one installation of NVIDIA's MFT or of the open mstflint. A tool that it lacks is empty.
type Toolset struct {
	// Suite is "mft" or "mstflint".
	Suite                      string
	Version                    Version
	Flint, Config, Link, Reset string
	// Dir is set for a private copy under ToolsDir.
	Dir string
	// Broken says why the tools do not start.
	Broken string
}

var (
	toolVersion    = regexp.MustCompile(`\b(mft|mstflint) (\d+\.\d+\.\d+(?:-\d+)?)`)
	missingLibrary = regexp.MustCompile(`error while loading shared libraries: ([\w.+-]+):`)
)

// ParseToolVersion reads the output of --version. The first number in it can be a script's own.
func ParseToolVersion(printed string) (suite string, version Version) {
	if match := toolVersion.FindStringSubmatch(printed); match != nil {
		return match[1], Version(match[2])
	}
	return "", ""
}

// MissingLibrary names the shared library for want of which the tools do not start.
func (t Toolset) MissingLibrary() string {
	if match := missingLibrary.FindStringSubmatch(t.Broken); match != nil {
		return match[1]
	}
	return ""
}

func (t Toolset) String() string {
	name := strings.Replace(t.Suite, "mft", "MFT", 1) + " " + string(t.Version)
	if t.Dir != "" {
		return text.F("%s (private copy)", name)
	}
	return name
}

// TooNew reports a release that has dropped the model. Some of those crash on it.
func (t Toolset) TooNew(model Model) bool {
	return model.NewestTools != "" && t.Version.Compare(Version(model.NewestTools)) > 0
}

// Fits reports whether the tools serve a model.
func (t Toolset) Fits(model Model) bool {
	return t.Broken == "" && !t.TooNew(model) && t.Version.Compare(Version(model.OldestTools)) >= 0
}

// Toolsets lists the system's tools, then the private ones. The error says that the host could not tell.
func (h *Host) Toolsets() ([]Toolset, error) {
	if _, err := h.Program("mstflint"); err != nil && !exec.Missing(err) {
		return nil, err
	}
	return Fact(h, "toolsets", func() []Toolset {
		var found []Toolset
		for _, dir := range append([]string{""}, h.Glob(ToolsDir+"/[^.]*")...) {
			for _, names := range [][4]string{
				{"mstflint", "mstconfig", "mstlink", "mstfwreset"},
				{"flint", "mlxconfig", "mlxlink", "mlxfwreset"},
			} {
				if tools, ok := h.readToolset(dir, names); ok {
					found = append(found, tools)
				}
			}
		}
		return found
	}), nil
}

func (h *Host) readToolset(dir string, names [4]string) (Toolset, bool) {
	find := func(name string) string {
		candidates := []string{name}
		if dir != "" {
			// Where MFT has a wrapper script, that looks for the real program in /usr/bin.
			candidates = []string{path.Join(dir, "usr/bin", name+"_ext"), path.Join(dir, "usr/bin", name)}
		}
		for _, candidate := range candidates {
			if h.Has(candidate) {
				return candidate
			}
		}
		return ""
	}
	tools := Toolset{Dir: dir, Flint: find(names[0]), Config: find(names[1]), Link: find(names[2]), Reset: find(names[3])}
	if tools.Flint == "" || tools.Config == "" {
		return tools, false
	}
	// The config tool needs more libraries than flint, so it shows a missing one.
	output := h.Query(exec.Run(tools.Config, "--version"))
	if tools.Suite, tools.Version = ParseToolVersion(output.Text); tools.Version == "" {
		tools.Suite, tools.Broken = names[0], text.T("it prints no version")
		if err := output.Failed(); err != nil {
			tools.Broken = err.Error()
		}
	}
	return tools, true
}

// Tools returns the first toolset that fits the card.
func (c *Card) Tools() (Toolset, bool) {
	all, _ := c.Host.Toolsets()
	for _, tools := range all {
		if tools.Fits(c.Model) {
			return tools, true
		}
	}
	return Toolset{}, false
}
