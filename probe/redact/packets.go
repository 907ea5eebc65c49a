package redact

import (
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/probe"
	"ibwizard/probe/fabric"
)

// WithoutKeys clears the fabric's passwords, the M_Key and the SM_Key, which no bundle may hold.
func WithoutKeys(recording bundle.Recording) bundle.Recording {
	recording.Reads = mapped(recording.Reads, func(reading bundle.Reading) bundle.Reading {
		switch response := &reading.Response; reading.Request.Kind {
		case exec.ReadDevice:
			response.Data = fabric.WithoutKeys(response.Data)
		case exec.ReadTail:
			response.Data = exec.Blob(probe.WithoutOpenSMKeys(string(response.Data)))
		case exec.ReadMatches:
			response.Names = mapped(response.Names, probe.WithoutOpenSMKeys)
		case exec.ReadProcesses:
			response.Processes = mapped(response.Processes, func(p exec.Process) exec.Process {
				p.Argv = strings.Split(probe.WithoutOpenSMKeys(strings.Join(p.Argv, "\x00")), "\x00")
				return p
			})
		}
		return reading
	})
	return recording
}

func (r *redactor) reply(reply exec.Blob) exec.Blob {
	return fabric.Rewriter{GUID: r.guid, Description: r.description, SubnetPrefix: r.address}.Rewrite(reply)
}
