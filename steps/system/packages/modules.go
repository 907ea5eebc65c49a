package packages

import (
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps/system/configfile"
)

// LoadModules plans kernel modules now. A line of the user's that keeps one out is commented out, or it would be gone at the next boot.
func LoadModules(host *probe.Host, modules ...string) (exec.Plan, error) {
	var edited []configfile.File
	for _, module := range modules {
		for _, line := range host.Blacklisted(module) {
			i := slices.IndexFunc(edited, func(file configfile.File) bool { return file.Path == line.File })
			if i < 0 {
				text, err := host.Text(line.File)
				if err != nil {
					return nil, err
				}
				i, edited = len(edited), append(edited, configfile.File{Path: line.File, Content: text})
			}
			edited[i].Content = configfile.ReplaceLine(edited[i].Content, line.Number, "# "+line.Text)
		}
	}
	plan, err := configfile.Plan(host, edited...)
	names := strings.Join(modules, " ")
	load := exec.Change{Title: text.F("load %s", names), Op: exec.Run(append([]string{"modprobe", "-a"}, modules...)...), Stays: staysLoaded.With(names)}
	return append(plan, load).On(host.Name()), err
}
