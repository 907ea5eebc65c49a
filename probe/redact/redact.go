// Package redact replaces the names, addresses and GUIDs in a bundle, so that it can be shared.
// The changed bundle replays to the same findings.
package redact

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/probe"
	"ibwizard/probe/fabric"
	"ibwizard/probe/fabric/topofile"
)

// Bundle returns a copy of a bundle with other host names, addresses, GUIDs, serial numbers and user folders.
// Questions and answers change alike, so the copy replays to the same findings. Each call uses a new secret mapping.
// The names in others are replaced too, wherever the bundle has them.
func Bundle(original bundle.Bundle, others ...bundle.Recording) bundle.Bundle {
	r := newRedactor(slices.Concat(original.Hosts, others))
	redacted := original
	redacted.Ports = mapped(original.Ports, func(port string) string {
		for _, recording := range original.Hosts {
			if own, found := strings.CutPrefix(port, recording.Host+":"); found {
				return probe.Qualify(r.host(recording.Host), r.text(own))
			}
		}
		return r.prose(port)
	})
	redacted.Hosts = mapped(original.Hosts, func(recording bundle.Recording) bundle.Recording {
		return bundle.Recording{Host: r.host(recording.Host), Time: recording.Time, Reads: mapped(recording.Reads, r.reading)}
	})
	return redacted
}

type redactor struct {
	scrambler
	// aliases has, for each kind of name, the ones given out so far.
	aliases                map[string]map[string]string
	hosts, users, keywords map[string]bool
	// distinct finds the names that are replaced inside longer words too. It is nil if there are none.
	distinct *regexp.Regexp
	folders  []string
}

func newRedactor(recordings []bundle.Recording) *redactor {
	r := &redactor{
		scrambler: newScrambler(), aliases: map[string]map[string]string{},
		hosts: map[string]bool{}, users: map[string]bool{}, keywords: map[string]bool{},
	}
	for _, word := range keywords {
		r.keywords[word] = true
	}
	for _, recording := range recordings {
		r.learn(recording)
	}
	r.distinct = r.distinctNames()
	return r
}

func mapped[T any](items []T, change func(T) T) []T {
	items = slices.Clone(items)
	for i := range items {
		items[i] = change(items[i])
	}
	return items
}

// edited changes a copy, since the original bundle stays in use.
func edited[T any](value *T, edit func(*T)) *T {
	if value == nil {
		return nil
	}
	clone := *value
	edit(&clone)
	return &clone
}

func (r *redactor) reading(reading bundle.Reading) bundle.Reading {
	request, response := reading.Request, reading.Response
	if len(response.Data) > 0 {
		response.Data = r.data(request, response.Data)
	}
	if request.Kind == exec.ReadMatches {
		response.Names = mapped(response.Names, func(line string) string {
			number, text, _ := strings.Cut(line, ":")
			return number + ":" + string(r.data(request, exec.Blob(text)))
		})
	} else {
		response.Names = mapped(response.Names, r.text)
	}
	response.Err = edited(response.Err, r.failure)
	response.Output = edited(response.Output, func(o *exec.Output) {
		o.Text, o.Err = r.words(o.Text, freedomOf(request)), edited(o.Err, r.failure)
	})
	response.Network = edited(response.Network, r.network)
	response.Self = edited(response.Self, func(s *exec.Self) { s.Home, s.Dir = r.text(s.Home), r.text(s.Dir) })
	response.Processes = mapped(response.Processes, func(p exec.Process) exec.Process {
		p.Argv, p.Cgroup = mapped(p.Argv, r.prose), r.text(p.Cgroup)
		return p
	})

	request.Subject, request.Pattern = r.text(request.Subject), r.text(request.Pattern)
	request.Command = edited(request.Command, func(c *exec.Command) { c.Argv, c.Env = mapped(c.Argv, r.text), mapped(c.Env, r.text) })
	return bundle.Reading{Request: request, Response: response}
}

func (r *redactor) failure(f *exec.Failure) { f.Message = r.prose(f.Message) }

var (
	// A host called "debian" must not change its os-release, and a release can look like an address.
	releaseFile = regexp.MustCompile(`/(os-?release|fw_ver|version|modules\.builtin)$`)
	serialFile  = regexp.MustCompile(`(serial|/product_uuid|/machine-id|/vpd)$`)

	nvidiaOpenMark = regexp.MustCompile(probe.NVIDIAOpenMark)
)

func (r *redactor) data(request exec.Request, data exec.Blob) exec.Blob {
	text := string(data)
	switch file := request.Subject; {
	case request.Kind == exec.ReadDevice:
		return r.reply(data)
	case request.Kind == exec.ReadModule: // the serial number is never read
	case request.Kind == exec.ReadKernelLog:
		text = r.kernelLog(text)
	case request.Kind != exec.ReadFile && request.Kind != exec.ReadTail && request.Kind != exec.ReadMatches:
		text = r.text(text)
	case file == probe.NVIDIAVersionFile: // it names the user and the host that built the driver
		text = nvidiaOpenMark.FindString(text)
	case strings.HasPrefix(file, "/sys/") && path.Base(file) == "config":
		return probe.OnlyACS(data)
	case releaseFile.MatchString(file):
	case isStored(request):
		text = r.stored(text)
	case slices.Contains(topofile.NameMaps, file):
		text = r.nameMap(data)
	case isMountTable(file):
		text = r.mounts(text)
	case file == probe.HostnameFile:
		text = r.host(strings.TrimSpace(text)) + "\n"
	case path.Base(file) == "node_desc":
		text = r.description(strings.TrimSpace(text)) + "\n"
	case path.Base(file) == "vpd" && strings.Contains(text, probe.NVLinkMark):
		text = probe.NVLinkMark
	case serialFile.MatchString(file):
		text = r.alias("SERIAL", strings.TrimSpace(text)) + "\n"
	case strings.HasPrefix(file, "/proc/net/tcp"):
		text = r.socketTable(text)
	case isEnvironment(file):
		text = r.environment(text)
	case isLimitsFile(file) && request.Kind == exec.ReadMatches:
		text = r.limits(text)
	case file == groupFile:
		text = withoutMembers(text)
	case strings.HasPrefix(file, "/sys/"):
		text = r.text(text)
	default:
		text = r.words(text, freedomOf(request))
	}
	return exec.Blob(text)
}

// kernelLog keeps the wording of the messages that the probes know.
func (r *redactor) kernelLog(text string) string {
	var changed strings.Builder
	for line := range strings.Lines(text) {
		kind := inProse
		if len(probe.ParseKernelLog(line)) > 0 {
			kind = inFixedWords
		}
		changed.WriteString(r.words(line, kind))
	}
	return changed.String()
}

func (r *redactor) network(network *exec.Network) {
	network.Links = mapped(network.Links, func(link exec.Link) exec.Link {
		link.Name, link.Master, link.Parent = r.text(link.Name), r.text(link.Master), r.text(link.Parent)
		link.Addresses = mapped(link.Addresses, func(a exec.Address) exec.Address {
			a.Prefix, a.Peer, a.Broadcast, a.Label = r.prefix(a.Prefix), r.prefix(a.Peer), r.address(a.Broadcast), r.text(a.Label)
			return a
		})
		return link
	})
	route := func(route exec.Route) exec.Route {
		route.To, route.Link = r.prefix(route.To), r.text(route.Link)
		route.Via, route.Source = r.address(route.Via), r.address(route.Source)
		return route
	}
	network.Routes, network.MoreRoutes = mapped(network.Routes, route), mapped(network.MoreRoutes, route)
}

func (r *redactor) reply(reply exec.Blob) exec.Blob {
	return fabric.Rewriter{GUID: r.guid, Description: r.description, SubnetPrefix: r.address}.Rewrite(reply)
}
