package redact

import (
	"cmp"
	"fmt"
	"maps"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/probe"
	"ibwizard/probe/fabric"
	"ibwizard/probe/fabric/chart"
	"ibwizard/probe/fabric/topofile"
)

var (
	// The usual node descriptions: an adapter's with its host, a managed switch's, and one as it left the factory.
	namedNode   = regexp.MustCompile(`^()([\w.-]+)( (?:HCA-\d+|(?:mlx|ib|roce|hfi|qib)\w*))$|^(MF\d+;)([\w.-]+)(:[\w/-]*)$`)
	factoryNode = regexp.MustCompile(`^(MT\d+ +)?(Connect|Switch|Infiniscale|Quantum|BlueField)[\w-]*[ -]+Mellanox Technologies$`)

	namedInFlag = regexp.MustCompile(`--(?:peer|connect)[= \x00]([\w.@-]+)`)
	// The probes ask for fixed paths in these, which must not change with the user's folder.
	systemFolder = regexp.MustCompile(`^/(etc|sys|proc|dev|run|usr|lib|lib64|bin|sbin|boot|var/(lib|log|run|cache)|opt/mellanox)(/|$)`)
	nameOrPath   = regexp.MustCompile(`[\w./+~-]+`)
)

// learn collects the names of hosts, users and folders. Unlike addresses, no pattern can find them in a text.
func (r *redactor) learn(recording bundle.Recording) {
	for _, reading := range recording.Reads {
		r.learnWords(reading)
		r.learnFlags(string(reading.Response.Data))
		for _, process := range reading.Response.Processes {
			r.learnFlags(strings.Join(process.Argv, " "))
		}
		switch data := reading.Response.Data; {
		case isStored(reading.Request):
			r.learnStored(string(data))
		case reading.Response.Self != nil:
			r.learnFolder(reading.Response.Self.Home)
			r.learnFolder(reading.Response.Self.Dir)
		case reading.Request.Subject == probe.HostnameFile:
			r.learnHost(strings.TrimSpace(string(data)))
		case isMountTable(reading.Request.Subject):
			r.learnMounts(string(data))
			for _, match := range reading.Response.Names {
				_, line, _ := strings.Cut(match, ":")
				r.learnMounts(strings.Join(strings.Fields(line), " "))
			}
		case isMountUnit(reading.Request.Subject):
			for _, match := range reading.Response.Names {
				if _, source, found := strings.Cut(match, "What="); found {
					r.learnMounts(source)
				}
			}
		case reading.Request.Kind == exec.ReadDevice:
			if match := namedNode.FindStringSubmatch(fabric.DescriptionIn(data)); match != nil {
				r.learnHost(match[2] + match[5])
			}
		}
	}
	r.learnHost(recording.Host)
}

func (r *redactor) learnFlags(commandLine string) {
	for _, match := range namedInFlag.FindAllStringSubmatch(commandLine, -1) {
		if match[1] != "HOST" { // the placeholder in our own advice
			r.learnHost(match[1])
		}
	}
}

// splitTarget takes [USER@]HOST apart.
func splitTarget(target string) (user, host string) {
	at := strings.LastIndexByte(target, '@')
	return target[:max(0, at)], strings.Trim(target[at+1:], "[].")
}

func (r *redactor) learnHost(target string) {
	user, name := splitTarget(target)
	if user != "" {
		r.users[user] = true
	}
	if _, err := netip.ParseAddr(name); err != nil && name != "" && !isLocalhost(name) {
		r.host(name) // gives out the next number
		short, _, _ := strings.Cut(strings.ToLower(name), ".")
		r.hosts[strings.ToLower(name)], r.hosts[short] = true, true
	}
}

// learnFolder passes over the likes of /root and /tmp, which say nothing about anyone.
func (r *redactor) learnFolder(dir string) {
	dir = path.Clean(dir)
	personal := path.IsAbs(dir) && path.Dir(dir) != "/" && !systemFolder.MatchString(dir)
	if personal && !slices.Contains(r.folders, dir) {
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

func isLocalhost(name string) bool {
	short, _, _ := strings.Cut(name, ".")
	return strings.EqualFold(short, "localhost")
}

func (r *redactor) user(name string) string {
	if name == "root" {
		return name
	}
	return r.alias("user-", name)
}

// host replaces [USER@]HOST.
func (r *redactor) host(target string) string {
	user, name := splitTarget(target)
	if user != "" {
		return r.user(user) + "@" + r.host(name)
	}
	if address, err := netip.ParseAddr(name); err == nil {
		return r.address(address.WithZone("")).String()
	}
	short, _, qualified := strings.Cut(strings.ToLower(name), ".")
	switch {
	case short == "" || isLocalhost(name):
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
	if text == "" || text == chart.AggregationName || factoryNode.MatchString(text) {
		return text
	}
	if r.hosts[strings.ToLower(text)] {
		return r.host(text)
	}
	return r.alias("node-", text)
}

// nameMap keeps only the entries of a node name map, since its comments may name anything.
func (r *redactor) nameMap(file []byte) string {
	names, _ := topofile.ReadNames(file)
	var entries strings.Builder
	for _, guid := range slices.Sorted(maps.Keys(names)) {
		fmt.Fprintf(&entries, "%s \"%s\"\n", chart.GUID(r.guid(uint64(guid))), r.description(names[guid]))
	}
	return entries.String()
}

// text is safe for paths.
func (r *redactor) text(text string) string { return r.words(text, inPaths) }

// prose is text in which host names can stand.
func (r *redactor) prose(text string) string { return r.words(text, inProse) }

// words replaces shapes and names. A short name must be a whole word: "pve" is none in /etc/pve or 6.8.12-1-pve.
func (r *redactor) words(text string, kind freedom) string {
	var changed strings.Builder
	for line := range strings.Lines(r.shapes(text)) {
		done := 0
		for _, at := range nameOrPath.FindAllStringIndex(line, -1) {
			changed.WriteString(line[done:at[0]])
			changed.WriteString(r.word(line[:at[0]], line[at[0]:at[1]], line[at[1]:], kind))
			done = at[1]
		}
		changed.WriteString(line[done:])
	}
	return changed.String()
}

func (r *redactor) word(before, run, after string, kind freedom) string {
	if r.users[run] && strings.HasPrefix(after, "@") && kind != inPaths {
		return r.user(run)
	}
	name, inURL := strings.CutPrefix(run, "//")
	start := run[:len(run)-len(name)]
	if inURL {
		name, _, _ = strings.Cut(name, "/")
	}
	name = strings.TrimRight(name, ".")
	end, lower := run[len(start)+len(name):], strings.ToLower(name)
	if inURL {
		before = start
	}
	if r.isKnown(lower) && r.meansHost(lower, before, strings.TrimRight(cmp.Or(end, after), "\n"), kind) {
		return start + r.host(name) + r.withoutDistinct(end)
	}
	return r.withoutDistinct(run)
}

// isKnown is true for a host that was learned, with any domain too.
func (r *redactor) isKnown(name string) bool {
	labels := strings.Split(name, ".")
	isFile := strings.Contains(name, "/") || fileEnding.MatchString(name)
	withDomain := len(labels) > 2 && r.hosts[labels[0]] && !isFile
	return (withDomain && !plainNumber.MatchString(labels[0])) || (r.hosts[name] && !plainNumber.MatchString(name))
}

func (r *redactor) distinctNames() *regexp.Regexp {
	var names []string
	for name := range r.hosts {
		if r.isDistinct(name) {
			names = append(names, regexp.QuoteMeta(strings.ToValidUTF8(name, "?")))
		}
	}
	if len(names) == 0 {
		return nil
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	return regexp.MustCompile(`(?i)\b(` + strings.Join(names, "|") + `)\b`)
}

func (r *redactor) withoutDistinct(run string) string {
	if r.distinct == nil {
		return run
	}
	return r.distinct.ReplaceAllStringFunc(run, r.host)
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
