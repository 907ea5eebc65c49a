package services

import (
	"fmt"
	"path"
	"regexp"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps/system/configfile"
)

var startLevels = regexp.MustCompile(`^#\s*Default-Start:.*\b[2-5S]\b`)

// StartAtBoot plans what a unit lacks to start at boot.
// An init script with no start levels, such as NVIDIA's opensmd, cannot be enabled on Debian. The target asks for it
// instead, which leaves the package's script as it is.
func StartAtBoot(host *probe.Host, unit string) (exec.Plan, error) {
	if enabled, _ := UnitEnabled(host, unit); enabled {
		return nil, nil
	}
	script := initScript(unit)
	if hasUnitFile(host, unit) || !host.Exists(script) || len(host.Grep(startLevels, script)) > 0 {
		return Enable(unit), nil
	}
	plan, err := configfile.Plan(host, configfile.File{
		Path:    path.Join(UnitDir, "multi-user.target.d", "ibwizard-"+strings.TrimSuffix(unit, "service")+"conf"),
		Content: fmt.Sprintf("%s[Unit]\nWants=%s\n", configfile.Header, unit),
	})
	return append(plan, ReloadSystemd()...), err
}
