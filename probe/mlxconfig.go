package probe

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

var settingRow = regexp.MustCompile(`^\s*\*?\s*(?:RO\s+)?([A-Z][A-Z0-9_]{3,})((?:\s+(?:\w+\(\d+\)|\d+|N/A))+)\s*$`)

// SettingName names the setting in one clean line of mlxconfig's table; empty if the line is no row.
func SettingName(line string) string {
	if row := settingRow.FindStringSubmatch(line); row != nil {
		return row[1]
	}
	return ""
}

// ParseSettings reads mlxconfig's table: each setting's last column, which is the next boot's value or the new one.
func ParseSettings(table string) map[string]int {
	settings := map[string]int{}
	for line := range strings.Lines(table) {
		row := settingRow.FindStringSubmatch(text.Clean(line))
		if row == nil {
			continue
		}
		columns := strings.Fields(row[2])
		last := columns[len(columns)-1]
		if number, err := strconv.Atoi(strings.TrimSuffix(last[strings.IndexByte(last, '(')+1:], ")")); err == nil {
			settings[row[1]] = number
		}
	}
	return settings
}

var modeNumbers = map[Mode]int{ModeIB: 1, ModeEth: 2, ModeAuto: 3}

// LinkTypeSetting is the argument that makes mlxconfig store a port's mode.
func LinkTypeSetting(port *Port, mode Mode) string {
	return linkTypeName(port) + "=" + strconv.Itoa(modeNumbers[mode])
}

func linkTypeName(port *Port) string { return "LINK_TYPE_P" + strconv.Itoa(port.Cage) }

// ConfigCommand is a command line of mlxconfig for the card.
// The tool looks for its database where its package would install it, so a private copy is told where its own is.
func (c *Card) ConfigCommand(tools Toolset, words ...string) []string {
	argv := []string{tools.Config}
	if tools.Database != "" && c.Model.Family == Mlx5 {
		argv = append(argv, "--db", tools.Database)
	}
	return slices.Concat(argv, []string{"-d", c.ToolDevice(tools)}, words)
}

// WithLinkType adds a port's mode to a command line. Twins share one setting, and mlxconfig refuses a name that comes twice.
func WithLinkType(argv []string, port *Port, mode Mode) []string {
	if slices.ContainsFunc(argv, func(word string) bool { return strings.HasPrefix(word, linkTypeName(port)+"=") }) {
		return argv
	}
	return append(argv, LinkTypeSetting(port, mode))
}

// settings asks by name, which is several times faster than a whole table.
func (c *Card) settings(names ...string) (map[string]int, error) {
	tools, err := c.Access()
	if err != nil {
		return nil, err
	}
	output := c.onCard(append(c.ConfigCommand(tools, "query"), names...)...)
	// A usable table can come with a failure for some other row.
	if settings := ParseSettings(output.Text); len(settings) > 0 {
		return settings, nil
	}
	if err := ToolError(output); err != nil {
		return nil, err
	}
	return nil, ErrNoSetting
}

// SettingsTable is all that the card stores, as the tool prints it. It is empty for a card or firmware that stores nothing.
func (c *Card) SettingsTable() (string, error) { return c.wholeTable("query") }

func (c *Card) wholeTable(words ...string) (string, error) {
	tools, err := c.Access()
	if err != nil {
		return "", err
	}
	output := c.inTurn(exec.Run(c.ConfigCommand(tools, words...)...).Within(2 * time.Minute))
	rows := len(ParseSettings(output.Text))
	switch err := ToolError(output); {
	case output.Err != nil:
		return "", output.Failed()
	// Some firmware lists settings that it never lets anybody read.
	case rows > 0 && (err == nil || strings.Contains(output.Text, "Failed to query some of the TLVs")):
		return output.Text, nil
	case errors.Is(err, ErrOldFirmware) || errors.Is(err, ErrUnsupported) || errors.Is(err, ErrNoSetting):
		return "", nil
	case err == nil && !strings.Contains(output.Text, "Configurations:"):
		return "", text.Error("the tool printed no table")
	default:
		return "", err
	}
}

// StoredMode is the mode that the card will start in. ErrNoSetting means that its firmware has only one.
func (p *Port) StoredMode() (Mode, error) {
	var names []string
	for _, port := range p.Card.Ports {
		if name := linkTypeName(port); !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	settings, err := p.Card.settings(names...)
	if errors.Is(err, ErrNoSetting) && len(names) > 1 { // perhaps only the other port lacks it
		settings, err = p.Card.settings(linkTypeName(p))
	}
	for mode, number := range modeNumbers {
		if settings[linkTypeName(p)] == number {
			return mode, nil
		}
	}
	if err == nil {
		err = ErrNoSetting
	}
	return "", err
}

// EmbeddedCPU reads a BlueField's INTERNAL_CPU_MODEL: true where its Arm cores own the ports.
func (c *Card) EmbeddedCPU() (bool, error) {
	const name = "INTERNAL_CPU_MODEL"
	settings, err := c.settings(name)
	return settings[name] == 1, err
}

var pciResetLevel = regexp.MustCompile(`(?m)^3: Driver restart and PCI reset\s+-Supported`)

// CanReset reports whether mlxfwreset can restart the card alone, which saves a reboot.
func (c *Card) CanReset() bool {
	tools, err := c.Access()
	// On a BlueField the reset takes the Arm cores' system with it.
	if err != nil || c.Model.Family != Mlx5 || c.Model.DPU || tools.Reset == "" {
		return false
	}
	return pciResetLevel.MatchString(text.CleanLines(c.onCard(tools.Reset, "-d", c.ToolDevice(tools), "query").Text))
}
