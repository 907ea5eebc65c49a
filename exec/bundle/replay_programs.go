package bundle

import (
	"path"
	"slices"

	"ibwizard/exec"
)

// answerAboutProgram knows a program by its path once it was found by its name. The reverse does not follow.
func answerAboutProgram(asked exec.Request, recorded []Reading) (exec.Response, bool) {
	for _, reading := range recorded {
		if reading.Response.Err == nil && string(reading.Response.Data) == asked.Subject {
			return reading.Response, true
		}
	}
	return exec.Response{}, false
}

// programPath is where the recorded host found a program.
func (r *Replay) programPath(name string) string {
	if found := r.exact[wording{kind: exec.ReadProgram, subject: name}]; found != nil && len(found.answers[0].Data) > 0 {
		return string(found.answers[0].Data)
	}
	return path.Clean(name)
}

// ofOneProgram keeps two installed copies of a tool from answering for each other.
func (r *Replay) ofOneProgram(asked exec.Request, recorded []Reading) []Reading {
	program := func(request exec.Request) string {
		if request.Command == nil || len(request.Command.Argv) == 0 {
			return ""
		}
		return r.programPath(request.Command.Argv[0])
	}
	if !slices.ContainsFunc(recorded, func(other Reading) bool { return program(other.Request) != program(recorded[0].Request) }) {
		return recorded
	}
	return slices.DeleteFunc(recorded, func(other Reading) bool { return program(other.Request) != program(asked) })
}
