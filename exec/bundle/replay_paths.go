package bundle

import (
	"path"
	"slices"
	"strings"

	"ibwizard/exec"
)

// No probe comes near these. They keep a made-up bundle from costing much.
const (
	longestResolvedPath = 512
	maxResolvingSteps   = 128
	maxRecordedLinks    = 10_000
)

// recordedPaths is what a recording shows of the shape of the file tree.
type recordedPaths struct {
	// links leads from a resolved path to its target.
	links map[string]string
	// real lists the paths that are known to hold no link, and present all that are known to exist. Both are sorted.
	real, present []string
}

func isAboutPath(kind exec.ReadKind) bool {
	return slices.Contains([]exec.ReadKind{
		exec.ReadFile, exec.ReadTail, exec.ReadMatches, exec.ReadDir, exec.ReadInfo, exec.ReadLink, exec.ReadRealPath,
	}, kind)
}

func newRecordedPaths(recorded, implied []Reading) *recordedPaths {
	p := &recordedPaths{}
	var links []Reading
	for _, reads := range [][]Reading{recorded, implied} {
		for _, reading := range reads {
			kind, target := reading.Request.Kind, reading.Response.Data
			isLink := (kind == exec.ReadLink || kind == exec.ReadRealPath) && len(target) > 0 && len(target) <= longestResolvedPath
			if isLink && len(links) < maxRecordedLinks {
				links = append(links, reading)
				if kind == exec.ReadRealPath {
					p.real = append(p.real, string(target))
				}
			}
		}
	}
	slices.Sort(p.real)
	// A link's own place may lie behind other links, which are known only after a round.
	const rounds = 4
	for range rounds {
		p.links = p.placed(links)
	}
	for _, reads := range [][]Reading{recorded, implied} {
		for _, reading := range reads {
			p.present = append(p.present, p.shownToExist(reading)...)
		}
	}
	slices.Sort(p.present)
	return p
}

func (p *recordedPaths) shownToExist(reading Reading) []string {
	switch request := reading.Request; {
	case reading.Response.Err != nil:
	case request.Kind == exec.ReadProgram:
		return []string{p.resolve(string(reading.Response.Data))}
	case request.Kind == exec.ReadLink && !mayDangle(request.Subject):
		return []string{p.subjectOf(request), p.resolve(request.Subject)}
	case isAboutPath(request.Kind):
		return []string{p.subjectOf(request)}
	}
	return nil
}

// mayDangle is false in sysfs, whose links all lead somewhere.
func mayDangle(link string) bool { return !strings.HasPrefix(link, "/sys/") }

func (p *recordedPaths) placed(links []Reading) map[string]string {
	placed := map[string]string{}
	for _, link := range links {
		at, target := p.resolveFolder(link.Request.Subject), string(link.Response.Data)
		// Where ".." leads from a folder that may itself be a link is not known.
		unsure := strings.HasPrefix(target, "..") && !p.isReal(path.Dir(at))
		if placed[at] == "" && at != target && !unsure {
			placed[at] = target
		}
	}
	return placed
}

// subjectOf is the one name of the file that a request is about.
func (p *recordedPaths) subjectOf(request exec.Request) string {
	if request.Kind == exec.ReadLink {
		return p.resolveFolder(request.Subject)
	}
	return p.resolve(request.Subject)
}

func (p *recordedPaths) resolveFolder(file string) string {
	dir, name := path.Split(strings.TrimSuffix(file, "/"))
	return strings.TrimSuffix(p.resolve(dir), "/") + "/" + name
}

// resolve follows the recorded links. A path that cannot be followed stays as it is.
func (p *recordedPaths) resolve(file string) string {
	if !path.IsAbs(file) || len(file) > longestResolvedPath {
		return file
	}
	resolved, pending := "/", file
	for steps := 0; pending != ""; steps++ {
		var name string
		name, pending, _ = strings.Cut(pending, "/")
		tooCostly := steps > maxResolvingSteps || len(resolved)+len(name) > longestResolvedPath
		parentUnknown := name == ".." && !p.isReal(resolved)
		if tooCostly || parentUnknown {
			return file
		}
		next := path.Join(resolved, name)
		target, isLink := p.links[next]
		if !isLink {
			resolved = next
			continue
		}
		if pending = target + "/" + pending; path.IsAbs(target) {
			resolved = "/"
		}
	}
	return resolved
}

func (p *recordedPaths) isReal(file string) bool {
	return hasPath(p.real, file) || hasBelow(p.real, file)
}

func hasPath(sorted []string, file string) bool {
	_, found := slices.BinarySearch(sorted, file)
	return found
}

func hasBelow(sorted []string, dir string) bool {
	prefix := strings.TrimSuffix(dir, "/") + "/"
	i, _ := slices.BinarySearch(sorted, prefix)
	return i < len(sorted) && strings.HasPrefix(sorted[i], prefix)
}
