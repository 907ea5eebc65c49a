package networks

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"ibwizard/steps"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/links"
)

// edited changes a person's profile in place, since NetworkManager gives an interface one profile and merges none.
func (p *profile) edited(c Config) ([]configfile.File, error) {
	d := targetOf(c)
	if other := p.alsoFits(d); other != "" {
		return nil, refuseShared(c, p.last("connection", "type").line, d.Name, other)
	}
	for _, s := range []setting{p.masterSetting(), p.last("connection", "permissions")} {
		if s.value != "" {
			return nil, refuseOverruled(c, s.line)
		}
	}
	switch {
	case p.isKeyfile:
		return p.editedKeyfile(c)
	case p.gives(c):
		return nil, nil
	case strings.HasPrefix(p.file, keyfileDir):
		return nil, cannotAsk(d.host, networkManager{}.Name(), fs.ErrPermission)
	case strings.HasPrefix(p.file, ifcfgPrefix):
		return ifcfg{}.filesAt(c, p.file)
	}
	return nil, steps.Refuse(codeCannotConfigure, "%s on %s gets its profile from %s, which ibwizard cannot change; "+
		"make the change in the files that it comes from, or with `nmcli connection modify %s`", d.Name, d.host.Label(), p.source(d), p.uuid)
}

func (p *profile) mode() string {
	return when(p.kind() == "infiniband", cmp.Or(p.value("infiniband", "transport-mode"), links.Datagram))
}

func (p *profile) gives(c Config) bool {
	rightMTU := c.MTU == 0 || c.MTU == p.number(p.kind(), "mtu")
	return slices.Contains(p.addresses(), c.Address) && rightMTU && p.mode() == c.Mode && !p.isDormant()
}

func (p *profile) editedKeyfile(c Config) ([]configfile.File, error) {
	host, v6 := c.Port.Host(), c.Address.Addr().Is6()
	content, err := host.Text(p.file)
	if err != nil {
		return nil, err
	}
	written, _ := configfile.LastWritten(host, p.file) // a line that cannot be traced counts as a person's
	edit := keyfileEdit{configfile.SplitLines(content), configfile.SplitLines(written.Text)}
	family := "ipv4"
	if v6 {
		family = "ipv6"
	}
	has := slices.Contains(p.addresses(), c.Address)
	for _, s := range p.addressesIn(family) {
		switch address := s.profileAddress(); {
		case address == c.Address:
		case edit.wrote(s.line.Text):
			edit.remove(family, s.key)
		case address.Addr() == c.Address.Addr():
			return nil, refuseOverruled(c, s.line)
		}
	}
	// A profile whose DHCP gets no answer fails as a whole. One that has a lease keeps it.
	switch method := p.last(family, "method"); {
	case method.value == "shared":
		return nil, refuseOverruled(c, method.line)
	case cmp.Or(method.value, "auto") == "auto" && (has || targetOf(c).holdsLease(v6)):
	case method.value != "manual":
		edit.set(family, "method", "manual")
	}
	if !has {
		edit.set(family, edit.freeAddressKey(family), c.Address.String())
	}
	if p.mode() != c.Mode {
		edit.set("infiniband", "transport-mode", c.Mode)
	}
	if c.MTU != 0 && c.MTU != p.number(p.kind(), "mtu") {
		edit.set(p.kind(), "mtu", strconv.Itoa(c.MTU))
	}
	if p.isDormant() {
		edit.set("connection", "autoconnect", "true")
	}
	if slices.Equal(edit.lines, configfile.SplitLines(content)) {
		return nil, nil
	}
	return []configfile.File{{Path: p.file, Private: true, Content: strings.Join(edit.lines, "")}}, nil
}

// keyfileEdit keeps a person's other lines, and as a comment each one that has to give way.
type keyfileEdit struct{ lines, ours []string }

func (e *keyfileEdit) wrote(line string) bool {
	return slices.Contains(e.ours, strings.TrimSpace(line)+"\n")
}

// find gives the index of a key's line, and that of its section's last setting. Each is -1 where there is none.
func (e *keyfileEdit) find(section, key string) (at, end int) {
	at, end = -1, -1
	var inside bool
	for i, line := range e.lines {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "[") {
			inside = profileKind.Replace(line) == "["+section+"]"
		}
		if !inside || line == "" || line[0] == '#' {
			continue
		}
		end = i
		if name, _, _ := strings.Cut(line, "="); strings.TrimSpace(name) == key {
			at = i
		}
	}
	return at, end
}

func (e *keyfileEdit) set(section, key, value string) {
	line := key + "=" + value + "\n"
	switch at, end := e.find(section, key); {
	case end < 0:
		e.lines = append(e.lines, "\n", "["+section+"]\n", line)
	case at < 0:
		e.lines = slices.Insert(e.lines, end+1, line)
	case e.wrote(e.lines[at]):
		e.lines[at] = line
	default:
		e.lines = slices.Replace(e.lines, at, at+1, line, fmt.Sprintf("# Before ibwizard: %s", e.lines[at]))
	}
}

func (e *keyfileEdit) remove(section, key string) {
	if at, _ := e.find(section, key); at >= 0 {
		e.lines = slices.Delete(e.lines, at, at+1)
	}
}

func (e *keyfileEdit) freeAddressKey(family string) string {
	for number := 1; ; number++ {
		key := "address" + strconv.Itoa(number)
		if at, _ := e.find(family, key); at < 0 {
			return key
		}
	}
}
