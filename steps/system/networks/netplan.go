package networks

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/services"
)

// netplan renders to networkd here. Where it renders to NetworkManager, that manager takes the interface itself.
type netplan struct{ networkd }

func (netplan) Name() string { return "netplan" }

func (netplan) Present(host *probe.Host) bool {
	return host.Has("netplan") && host.Exists("/etc/netplan")
}

func (netplan) Claims(host *probe.Host, link *exec.Link) bool {
	if strings.Contains(networkFile(host, link), "-netplan-") {
		return true
	}
	unit, _ := unitOf(device{host, link}) // a definition may not have been applied yet
	return unit != nil && unit.netplanID != ""
}

func (netplan) ConfigFiles(*probe.Host) []string { return []string{"/etc/netplan/*.yaml"} }

func (netplan) ChildName(string, uint16) string { return "" }

// AtBoot leaves to networkd an interface that one of its own files matches first.
func (netplan) AtBoot(host *probe.Host, link *exec.Link) (Boot, error) {
	d, config := device{host, link}, askNetplan(host)
	if config.Broken != "" {
		return Boot{Obstacle: text.F("netplan finds an error in %s, for which a boot may pass over all of its files", config.Broken)}, nil
	}
	unit, err := unitOf(d)
	if err != nil || unit == nil || unit.netplanID == "" {
		return Boot{}, err
	}
	if starts, _ := networkdStarts(host); !starts {
		return Boot{Source: unit.source(host), Obstacle: text.F("%s is masked, so netplan configures nothing", networkdService)}, nil
	}
	return unit.boot(d, unit.source(host))
}

// ownNetplanFile sorts after a person's files for the definition. An earlier one would lose its MTU to theirs, and
// netplan would add the ID as a name to their match, which then matches nothing.
func ownNetplanFile(name string, persons writtenDefinitions) string {
	file := "90-ibwizard-" + name + ".yaml"
	if len(persons) > 0 {
		if last := path.Base(persons[len(persons)-1].file); last > file {
			file = strings.TrimSuffix(last, ".yaml") + "_ibwizard-" + name + ".yaml"
		}
	}
	return path.Join(netplanDir, file)
}

// Files adds to the definition that covers the interface by repeating its ID, since netplan merges those. That leaves
// the other file alone, which cloud-init may write anew. There is no infiniband-mode: networkd ignores it, and before
// 0.105 it breaks the whole configuration.
func (m netplan) Files(c Config) ([]configfile.File, error) {
	unit, err := m.unitFor(c)
	if err != nil {
		return nil, err
	}
	files, err := modeRule(c)
	if err != nil {
		return nil, err
	}
	host, id := c.Port.Host(), c.Name()
	var persons writtenDefinitions
	if unit != nil {
		id = unit.netplanID
		persons = slices.DeleteFunc(netplanDefinitions(host, id), func(w writtenDefinition) bool { return isOwnFileOf(w.file, c.Name()) })
		ours := func(s setting) bool { return s.line.File == "" && persons.holding(s.value).File == "" }
		if err := unit.checkRoom(c, ours, ""); err != nil {
			return nil, err
		}
	}
	own, settings, earlierFiles := ownNetplanFile(c.Name(), persons), persons.lacking(c), netplanDir+"/*ibwizard-"+c.Name()+".yaml"
	// An earlier file of ours may be what keeps the interface with networkd.
	if len(persons) == 0 || (id == c.Name() && len(host.Grep(toNetworkd, earlierFiles)) > 0) {
		settings = append([]string{"renderer: networkd"}, settings...)
	}
	for _, earlier := range host.Grep(netplanTop, earlierFiles) {
		if earlier.File != own || len(settings) == 0 {
			files = append(files, configfile.File{Path: earlier.File, Absent: true})
		}
	}
	if len(settings) == 0 {
		return files, nil
	}
	return append(files, configfile.File{Path: own, Private: true, Content: lines(
		"network:", "  version: 2", "  ethernets:", "    "+id+":", "      "+strings.Join(settings, "\n      "))}), nil
}

var netplanTop, toNetworkd = regexp.MustCompile(`^network:`), regexp.MustCompile(`^\s+renderer: networkd`)

// lacking gives the lines that a person's definition needs beside its own.
func (all writtenDefinitions) lacking(c Config) []string {
	_, mtu := all.find("mtu")
	return slices.DeleteFunc([]string{
		when(all.holding(c.Address.String()).File == "", `addresses: ["`+c.Address.String()+`"]`),
		when(len(all) == 0, "optional: true"),
		when(mtu != strconv.Itoa(c.MTU), mtuLine("mtu: ", c.MTU)),
	}, func(line string) bool { return line == "" })
}

// unitFor finds the definition that ibwizard can add to. It is nil where the interface needs a new one.
func (m netplan) unitFor(c Config) (*networkUnit, error) {
	host, d := c.Port.Host(), targetOf(c)
	config := askNetplan(host)
	if config.Broken != "" {
		return nil, steps.Refuse(codeCannotConfigure, "netplan on %s finds an error in %s; `netplan get` shows it", host.Label(), config.Broken)
	}
	unit, err := unitOf(d)
	switch {
	case err != nil:
		return nil, cannotAsk(host, m.Name(), err)
	case unit != nil && unit.netplanID != "" && !plainID.MatchString(unit.netplanID):
		return nil, refuseOverruled(c, unit.matchLine(host))
	case unit != nil && unit.netplanID != "":
		return unit, unit.checkAlone(c, d)
	case !unit.yieldsTo(generatedFile(d.Name)):
		return nil, steps.Refuse(codeCannotConfigure, "%s on %s configures %s, and netplan's file would be a rival to it; "+
			"add --network-manager networkd", placeOf(unit.matchLine(host)), host.Label(), d.Name)
	}
	// What is left is for NetworkManager, or has the interface's name as its ID and matches another.
	for _, definition := range config.Definitions {
		if matches, _ := generatedUnit(definition).matches(d); matches || definition.ID == d.Name {
			return nil, steps.Refuse(codeCannotConfigure, "%s on %s defines %s, but does not give it to networkd; make the change there",
				netplanSource(host, definition.ID), host.Label(), d.Name)
		}
	}
	return nil, nil
}

// plainID can be written into YAML as it is.
var plainID = regexp.MustCompile(`^\w[\w.-]*$`)

// Reload avoids `netplan apply`, which takes every other interface's addresses away for a moment.
func (m netplan) Reload(host *probe.Host) exec.Plan {
	plan := exec.Do(text.T("let netplan write networkd's files"), "netplan", "generate")
	if !m.networkd.Present(host) {
		return append(plan, services.Systemctl("start", networkdService)...)
	}
	return append(plan, m.networkd.Reload(host)...)
}
