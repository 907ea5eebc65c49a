package share

import (
	"fmt"
	"net/netip"
	"path"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
)

const (
	exportsDir = "/etc/exports.d"
	ownPrefix  = exportsDir + "/ibwizard-"
	// liveExports is exportfs's own table, from which the kernel is answered.
	liveExports = "/var/lib/nfs/etab"
)

// export is one folder for one client, in the format of exports(5).
type export struct {
	folder, client, options string
	// place is its file and line.
	place string
}

func (e export) readOnly() bool { return !slices.Contains(strings.Split(e.options, ","), "rw") }

func (e export) isSame(other export) bool {
	return e.folder == other.folder && e.client == other.client
}

func (e export) isOnlyFor(address netip.Addr) bool {
	return e.client == address.String() || e.client == netip.PrefixFrom(address, address.BitLen()).String()
}

// mayCover is true for a name too, which could be that host's.
func (e export) mayCover(address netip.Addr) bool {
	if subnet, err := netip.ParsePrefix(e.client); err == nil {
		return subnet.Contains(address)
	}
	other, err := netip.ParseAddr(e.client)
	return err != nil || other == address
}

// target is what exportfs takes.
func (e export) target() string {
	address, _ := netip.ParseAddr(e.client) // ibwizard's own exports have an address
	return inBrackets(address) + ":" + e.folder
}

var exportEscapes = strings.NewReplacer(" ", `\040`, `"`, `\042`, "#", `\043`)

func (e export) line() string {
	return fmt.Sprintf("%s %s(%s)", exportEscapes.Replace(e.folder), e.client, e.options)
}

var exportWord = regexp.MustCompile(`(?:"[^"]*"|[^\s"])+`)

func parseExports(file, content string) (exports []export) {
	number := 0
	for line := range strings.Lines(strings.ReplaceAll(content, "\\\n", " \x00")) {
		number++
		words := exportWord.FindAllString(strings.ReplaceAll(line, "\x00", ""), -1)
		if comment := slices.IndexFunc(words, func(word string) bool { return word[0] == '#' }); comment >= 0 {
			words = words[:comment]
		}
		for i := 1; i < len(words); i++ {
			if client, options, _ := strings.Cut(words[i], "("); !strings.HasPrefix(client, "-") {
				folder := path.Clean(unescaped(strings.ReplaceAll(words[0], `"`, "")))
				exports = append(exports, export{folder, client, strings.TrimSuffix(options, ")"), fmt.Sprint(file, ":", number)})
			}
		}
		number += strings.Count(line, "\x00")
	}
	return exports
}

func exportsIn(host *probe.Host, files ...string) (exports []export) {
	for _, file := range files {
		content, _ := host.Text(file) // there may be no server
		exports = append(exports, parseExports(file, content)...)
	}
	return exports
}

func ownExports(host *probe.Host) []export {
	return exportsIn(host, host.Glob(ownPrefix+"*.exports")...)
}

// otherExports are a person's, and those of ZFS.
func otherExports(host *probe.Host) []export {
	theirs := steps.Where(host.Glob(exportsDir+"/*.exports"), func(file string) bool { return !strings.HasPrefix(file, ownPrefix) })
	return exportsIn(host, append([]string{"/etc/exports"}, theirs...)...)
}

// exportsByHand are in force, and in no file of ours.
func exportsByHand(host *probe.Host) []export {
	own := ownExports(host)
	return steps.Where(exportsIn(host, liveExports), func(live export) bool { return !slices.ContainsFunc(own, live.isSame) })
}

// inForce finds how a folder is exported to a client now.
func inForce(host *probe.Host, e export) (export, bool) {
	live := steps.First(exportsIn(host, liveExports), e.isSame)
	return live, live.folder != ""
}

// shortName stands for a path in a file's name.
func shortName(parts ...string) string { return exec.Blob(strings.Join(parts, "\x00")).SHA256()[:8] }
