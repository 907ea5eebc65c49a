package redact

import (
	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/probe/fabric"
)

// WithoutKeys clears the fabric's passwords, the M_Key and the SM_Key, which no bundle may hold.
func WithoutKeys(recording bundle.Recording) bundle.Recording {
	recording.Reads = mapped(recording.Reads, func(reading bundle.Reading) bundle.Reading {
		if reading.Request.Kind == exec.ReadDevice {
			reading.Response.Data = fabric.WithoutKeys(reading.Response.Data)
		}
		return reading
	})
	return recording
}

func (r *redactor) reply(reply exec.Blob) exec.Blob {
	return fabric.Rewriter{GUID: r.guid, Description: r.description, SubnetPrefix: r.address}.Rewrite(reply)
}
