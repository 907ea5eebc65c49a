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

// ConfigDatabase is the file that describes the settings of ConnectX-4 and later.
const ConfigDatabase = "mlxconfig_host.db"

// Toolset is one installation of NVIDIA's MFT or of the open mstflint. A tool that it lacks is empty.
type Toolset struct {
	// Suite is "mft" or "mstflint".
	Suite                      string
	Version                    Version
	Flint, Config, Link, Reset string
	// Dir is set for a private copy under ToolsDir.
	Dir string
	// Database is the file in which a private copy's config tool finds the settings of ConnectX-4 and later.
	// NoDatabase is true only where the copy is known to lack it.
	Database   string
	NoDatabase bool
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
	return t.Broken == "" && !t.TooNew(model) && !t.TooOld(model) && !t.LacksDatabase(model)
}

// TooOld reports a release from before the model.
func (t Toolset) TooOld(model Model) bool { return t.Version.Compare(Version(model.OldestTools)) < 0 }

// LacksDatabase reports a config tool that starts, and could read no setting of the model.
func (t Toolset) LacksDatabase(model Model) bool { return t.NoDatabase && model.Family == Mlx5 }

// FirstToVerifyEncrypted is the release from which flint verifies a part of an encrypted image, and does not refuse it.
const FirstToVerifyEncrypted = "4.23"

// Verifies reports whether flint will verify the model's images.
func (t Toolset) Verifies(model Model) bool {
	return !model.EncryptedImages || t.Version.Compare(FirstToVerifyEncrypted) >= 0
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
	if dir != "" {
		database := path.Join(dir, "usr/share", tools.Suite, "mlxconfig_dbs", ConfigDatabase)
		if tools.NoDatabase = h.Lacks(database); h.Exists(database) {
			tools.Database = database
		}
	}
	return tools, true
}

// Tools returns the first toolset that fits the card. One that also verifies its images goes before the others.
func (c *Card) Tools() (best Toolset, found bool) {
	all, _ := c.Host.Toolsets()
	for _, tools := range all {
		switch fits := tools.Fits(c.Model); {
		case fits && tools.Verifies(c.Model):
			return tools, true
		case fits && !found:
			best, found = tools, true
		}
	}
	return best, found
}
