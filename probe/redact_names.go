package probe

import (
	"cmp"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
)

var (
	// The usual node descriptions: an adapter's with its host, a managed switch's, and one as it left the factory.
	namedNode   = regexp.MustCompile(`^()([\w.-]+)( (?:HCA-\d+|(?:mlx|ib|roce|hfi|qib)\w*))$|^(MF\d+;)([\w.-]+)(:[\w/-]*)$`)
	factoryNode = regexp.MustCompile(`^(MT\d+ +)?(Connect|Switch|Infiniscale|Quantum|BlueField)[\w-]*[ -]+Mellanox Technologies$`)

	mountedServer = regexp.MustCompile(`(?m)^(?:([\w.-]+):/|//([\w.-]+)/)`)
	// The probes ask for fixed paths in these, which must not change with the user's folder.
	systemFolder = regexp.MustCompile(`^/(etc|sys|proc|dev|run|usr|lib|lib64|bin|sbin|boot|var/(lib|log|run|cache)|opt/mellanox)(/|$)`)
	nameOrPath   = regexp.MustCompile(`[\w./+~-]+`)
)

// learn finds the names, which have no shape to be known by.
func (r *redactor) learn(recording exec.Recording) {
	for _, reading := range recording.Reads {
		switch data := reading.Response.Data; {
		case reading.Response.Self != nil:
			r.learnFolder(reading.Response.Self.Home)
			r.learnFolder(reading.Response.Self.Dir)
		case reading.Request.Subject == hostnameFile:
			r.learnHost(strings.TrimSpace(string(data)))
		case reading.Request.Subject == "/proc/mounts":
			for _, match := range mountedServer.FindAllStringSubmatch(string(data), -1) {
				r.learnHost(match[1] + match[2])
			}
		case reading.Request.Kind == exec.ReadDevice:
			if attribute, data := replyParts(data); attribute == attrDescription {
				if match := namedNode.FindStringSubmatch(parseDescription(data)); match != nil {
					r.learnHost(match[2] + match[5])
				}
			}
		}
	}
	r.learnHost(recording.Host)
}

func (r *redactor) learnHost(name string) {
	if _, err := netip.ParseAddr(name); err != nil && r.host(name) != name {
		short, _, _ := strings.Cut(strings.ToLower(name), ".")
		r.hosts[strings.ToLower(name)], r.hosts[short] = true, true
	}
}

// learnFolder passes over the likes of /root and /tmp, which say nothing about anyone.
func (r *redactor) learnFolder(dir string) {
	if dir = path.Clean(dir); path.IsAbs(dir) && path.Dir(dir) != "/" && !systemFolder.MatchString(dir) && !slices.Contains(r.folders, dir) {
		r.folders = append(r.folders, dir)
		slices.SortFunc(r.folders, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	}
}

// alias numbers the names of one kind in the order in which they turn up.
func (r *redactor) alias(kind, name string) string {
	if r.aliases[kind] == nil {
		r.aliases[kind] = map[string]string{}
	}
	given := r.aliases[kind]
	if given[name] == "" {
		given[name] = kind + strconv.Itoa(len(given)+1)
	}
	return given[name]
}

func (r *redactor) host(name string) string {
	if address, err := netip.ParseAddr(name); err == nil {
		return r.address(address.WithZone("")).String()
	}
	short, _, qualified := strings.Cut(strings.ToLower(name), ".")
	switch {
	case short == "" || short == "localhost":
		return name
	case qualified:
		return r.alias("host-", short) + ".example"
	}
	return r.alias("host-", short)
}

func (r *redactor) description(text string) string {
	if match := namedNode.FindStringSubmatch(text); match != nil {
		return match[4] + r.host(match[2]+match[5]) + r.text(match[3]+match[6])
	}
	if text == "" || factoryNode.MatchString(text) {
		return text
	}
	if r.hosts[strings.ToLower(text)] {
		return r.host(text)
	}
	return r.alias("node-", text)
}

// prose is text in which host names can stand. Only a whole word is one: "pve" is none in /etc/pve or 6.8.12-1-pve.
func (r *redactor) prose(text string) string {
	return nameOrPath.ReplaceAllStringFunc(r.text(text), func(run string) string {
		name, inURL := strings.CutPrefix(run, "//")
		if inURL {
			name, _, _ = strings.Cut(name, "/")
		}
		name = strings.TrimRight(name, ".")
		labels := strings.Split(strings.ToLower(name), ".")
		withDomain := len(labels) > 2 && r.hosts[labels[0]] && !plainNumber.MatchString(labels[0]) && !strings.Contains(name, "/")
		if !withDomain && (!r.hosts[strings.ToLower(name)] || plainNumber.MatchString(name)) {
			return run
		}
		return strings.Replace(run, name, r.host(name), 1)
	})
}

func (r *redactor) withoutFolders(text string) string {
	inName := func(b byte) bool { return b != '/' && nameOrPath.Match([]byte{b}) }
	var changed strings.Builder
	for i := 0; i < len(text); i++ {
		found := slices.IndexFunc(r.folders, func(dir string) bool {
			rest, starts := strings.CutPrefix(text[i:], dir)
			return starts && (i == 0 || !inName(text[i-1])) && (rest == "" || !inName(rest[0]))
		})
		if found < 0 {
			changed.WriteByte(text[i])
			continue
		}
		changed.WriteString(r.alias("/home/folder-", r.folders[found]))
		i += len(r.folders[found]) - 1
	}
	return changed.String()
}
