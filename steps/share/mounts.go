package share

import (
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/coreos/go-systemd/v22/unit"

	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/services"
)

// mount is a line of /proc/mounts or fstab, or a mount unit.
type mount struct {
	source, point, kind string
	options             []string
	// place is the file that configures it, and own is true where ibwizard wrote that.
	place string
	own   bool
}

func (m mount) isNFS() bool { return m.kind == "nfs" || m.kind == "nfs4" }

func (m mount) has(option string) bool { return slices.Contains(m.options, option) }

func (m mount) value(name string) string {
	option := steps.First(m.options, func(option string) bool { return strings.HasPrefix(option, name+"=") })
	return strings.TrimPrefix(option, name+"=")
}

func (m mount) overRDMA() bool { return m.has("rdma") || strings.HasPrefix(m.value("proto"), "rdma") }

// server is not valid where a configured mount gives only a name.
func (m mount) server() netip.Addr {
	address, err := netip.ParseAddr(m.value("addr"))
	if host, _ := steps.SplitHost(m.source); err != nil {
		address, _ = netip.ParseAddr(strings.Trim(host, "[]"))
	}
	return address
}

var octalEscape = regexp.MustCompile(`\\[0-3][0-7]{2}`)

// unescaped reads a field of the mount and export tables.
func unescaped(field string) string {
	return octalEscape.ReplaceAllStringFunc(field, func(escape string) string {
		code, _ := strconv.ParseUint(escape[1:], 8, 8)
		return string([]byte{byte(code)})
	})
}

// fields splits at ASCII spaces alone. A path may hold a full-width one as it is.
func fields(line string) []string {
	return strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n", r) })
}

// matchingMounts reads only some lines of a table, since others may hold passwords.
func matchingMounts(host *probe.Host, table string, pattern *regexp.Regexp) (mounts []mount) {
	matches, _ := host.Matches(table, pattern) // a host may have no fstab
	for _, match := range matches {
		number, line, _ := strings.Cut(match, ":")
		if words := append(fields(line), ""); len(words) > 3 && !strings.HasPrefix(words[0], "#") {
			mounts = append(mounts, mount{
				source: unescaped(words[0]), point: path.Clean(unescaped(words[1])), kind: words[2], options: strings.Split(words[3], ","),
				place: table + ":" + number,
			})
		}
	}
	return mounts
}

var (
	anyLine = regexp.MustCompile(`\S`)
	nfsLine = regexp.MustCompile(`^\s*[^#\s]\S*\s+\S+\s+nfs4?\s`)
)

func nfsMounts(host *probe.Host) []mount { return matchingMounts(host, "/proc/mounts", nfsLine) }

// allMounts is for plans. The doctor reads less, since what it reads goes into bundles.
func allMounts(host *probe.Host) []mount { return matchingMounts(host, "/proc/mounts", anyLine) }

// holderOf is the mount that a folder lies in.
func holderOf(host *probe.Host, folder string) (holder mount) {
	for _, m := range allMounts(host) {
		if isWithin(folder, m.point) && len(m.point) >= len(holder.point) {
			holder = m
		}
	}
	return holder
}

func mountedAt(host *probe.Host, point string) (mount, bool) {
	m := holderOf(host, point)
	return m, m.point == point && m.isNFS()
}

const mountUnit, automountUnit = ".mount", ".automount"

func unitOf(point, suffix string) string { return unit.UnitNamePathEscape(point) + suffix }

var (
	unitOutline = regexp.MustCompile(`^\s*(Where|Type)\s*=`)
	unitWhole   = regexp.MustCompile(`^(# Written by ibwizard|\s*(What|Where|Type|Options)\s*=)`)
)

// mountUnits reads only those of NFS whole, since the options of others may hold passwords.
func mountUnits(host *probe.Host) (mounts []mount) {
	for _, file := range host.Glob(services.UnitDir + "/*" + mountUnit) {
		read := func(wanted *regexp.Regexp) mount {
			matches, _ := host.Matches(file, wanted) // a masked one has no lines
			var content strings.Builder
			for _, match := range matches {
				_, line, _ := strings.Cut(match, ":")
				content.WriteString(line + "\n")
			}
			return parseMountUnit(content.String())
		}
		m := read(unitOutline)
		if m.isNFS() {
			m = read(unitWhole)
		}
		m.place = file
		mounts = append(mounts, m)
	}
	return mounts
}

func parseMountUnit(content string) mount {
	settings := map[string]string{}
	for line := range strings.Lines(content) {
		name, value, _ := strings.Cut(line, "=")
		settings[strings.TrimSpace(name)] = strings.ReplaceAll(strings.TrimSpace(value), "%%", "%")
	}
	return mount{
		source: settings["What"], point: settings["Where"], kind: settings["Type"], options: strings.Split(settings["Options"], ","),
		own: strings.HasPrefix(content, system.Header),
	}
}

func ownMounts(host *probe.Host) []mount {
	return steps.Where(mountUnits(host), func(m mount) bool { return m.own })
}

func isOwn(host *probe.Host, point string) bool {
	return slices.ContainsFunc(ownMounts(host), func(m mount) bool { return m.point == point })
}

func configuredMounts(host *probe.Host) []mount {
	return append(matchingMounts(host, "/etc/fstab", anyLine), mountUnits(host)...)
}

func configuredNFS(host *probe.Host) []mount {
	return append(matchingMounts(host, "/etc/fstab", nfsLine), steps.Where(mountUnits(host), mount.isNFS)...)
}
