package bundle

import (
	"io/fs"
	"path"
	"slices"
	"syscall"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

func pathTopic(resolved string) string { return "path " + resolved }

// answerAboutPath answers from the readings of the same file, or else from those of the folders above it.
func (r *Replay) answerAboutPath(asked exec.Request, recorded []Reading) (exec.Response, bool) {
	file := r.paths.subjectOf(asked)
	for _, reading := range recorded {
		if reading.Request.Kind == asked.Kind && samePattern(reading.Request.Pattern, asked.Pattern) {
			return withinLimit(asked, reading), true
		}
	}
	var response exec.Response
	var known bool
	switch asked.Kind {
	case exec.ReadFile, exec.ReadTail, exec.ReadMatches:
		response, known = answerFromContent(asked, recorded)
	case exec.ReadInfo:
		response.Info = r.infoOf(file, recorded)
		known = response.Info != nil
	case exec.ReadRealPath:
		response.Data, known = exec.Blob(file), r.paths.isReal(file)
	}
	if !known && r.isAbsent(file, asked.Kind == exec.ReadLink) {
		return exec.Response{Err: exec.Fail(&fs.PathError{Op: "read", Path: asked.Subject, Err: syscall.ENOENT})}, true
	}
	return response, known
}

// withinLimit holds a recorded file or tail to a smaller limit than it was read with.
func withinLimit(asked exec.Request, recorded Reading) exec.Response {
	data := recorded.Response.Data
	noStricter := asked.Kind == recorded.Request.Kind && asked.Limit >= recorded.Request.Limit
	switch {
	case int64(len(data)) <= asked.Limit || noStricter:
	case asked.Kind == exec.ReadTail:
		return exec.Response{Data: data[int64(len(data))-max(0, asked.Limit):]}
	case asked.Kind == exec.ReadFile:
		return exec.Response{Err: exec.Fail(text.Errorf("read %s: larger than the limit of %s", asked.Subject, text.Size(asked.Limit)))}
	}
	return recorded.Response
}

// isWhole trusts a tail only well under its limit, since redaction can shorten one that was cut.
func isWhole(reading Reading) bool {
	shortTail := reading.Request.Kind == exec.ReadTail && int64(len(reading.Response.Data)) < reading.Request.Limit/2
	return reading.Response.Err == nil && (reading.Request.Kind == exec.ReadFile || shortTail)
}

func isOfContent(reading Reading) bool {
	return slices.Contains([]exec.ReadKind{exec.ReadFile, exec.ReadTail, exec.ReadMatches}, reading.Request.Kind)
}

func answerFromContent(asked exec.Request, recorded []Reading) (exec.Response, bool) {
	if i := slices.IndexFunc(recorded, isWhole); i >= 0 {
		if asked.Kind != exec.ReadMatches {
			return withinLimit(asked, recorded[i]), true
		}
		lines, err := exec.MatchLines(string(recorded[i].Response.Data), asked.Pattern)
		return exec.Response{Names: lines, Err: exec.Fail(err)}, true
	}
	for _, reading := range recorded {
		if failure := reading.Response.Err; isOfContent(reading) && failure != nil && failure.Is(fs.ErrPermission) {
			return reading.Response, true
		}
	}
	if asked.Kind == exec.ReadMatches {
		return answerFromMatches(asked, recorded)
	}
	return exec.Response{}, false
}

// infoOf gives what follows from other readings. The mode is irregular where only the file's existence does.
func (r *Replay) infoOf(file string, recorded []Reading) *exec.FileInfo {
	succeeded := func(reading Reading) bool { return reading.Response.Err == nil }
	listed := func(reading Reading) bool { return reading.Request.Kind == exec.ReadDir && succeeded(reading) }
	if i := slices.IndexFunc(recorded, isWhole); i >= 0 {
		return &exec.FileInfo{Size: int64(len(recorded[i].Response.Data))}
	}
	if hasBelow(r.paths.present, file) || slices.ContainsFunc(recorded, listed) {
		return &exec.FileInfo{Mode: fs.ModeDir}
	}
	if slices.ContainsFunc(recorded, func(reading Reading) bool { return isOfContent(reading) && succeeded(reading) }) {
		return &exec.FileInfo{}
	}
	if inListing, _ := r.listingHas(file); hasPath(r.paths.present, file) || (inListing && !r.isAbsent(file, false)) {
		return &exec.FileInfo{Mode: fs.ModeIrregular}
	}
	return nil
}

func (r *Replay) listingHas(file string) (has, known bool) {
	for _, reading := range r.readings(pathTopic(path.Dir(file)), 0) {
		if reading.Request.Kind == exec.ReadDir && reading.Response.Err == nil {
			return slices.Contains(reading.Response.Names, path.Base(file)), true
		}
	}
	return false, false
}

// isAbsent needs proof: the file or a folder above it was missing, or is left out of a listing.
func (r *Replay) isAbsent(file string, asLink bool) bool {
	if !path.IsAbs(file) || file != path.Clean(file) {
		return false
	}
	// A file that is missing may yet be a link to nowhere.
	unsure := asLink && mayDangle(file)
	missing := func(reading Reading) bool { return exec.Missing(reading.Response.Failed()) }
	for ; file != "/"; file, unsure = path.Dir(file), false {
		if hasPath(r.paths.present, file) || hasBelow(r.paths.present, file) {
			return false
		}
		if !unsure && slices.ContainsFunc(r.readings(pathTopic(file), 0), missing) {
			return true
		}
		if has, known := r.listingHas(file); known {
			return !has
		}
	}
	return false
}
