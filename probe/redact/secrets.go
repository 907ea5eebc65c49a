package redact

import (
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/probe"
	"ibwizard/probe/fabric"
	"ibwizard/probe/netplan"
	"ibwizard/probe/stanzas"
)

// outputFilters has the programs that print passwords.
var outputFilters = map[string]func(string) string{"ifquery": stanzas.WithoutSecrets, "netplan": netplan.WithoutSecrets}

// WithoutSecrets clears what no bundle may hold: the fabric's M_Key and SM_Key, most of a process's environment,
// and the passwords of a network manager.
func WithoutSecrets(recording bundle.Recording) bundle.Recording {
	recording.Reads = mapped(recording.Reads, func(reading bundle.Reading) bundle.Reading {
		switch response := &reading.Response; reading.Request.Kind {
		case exec.ReadDevice:
			response.Data = fabric.WithoutKeys(response.Data)
		case exec.ReadFile:
			response.Data = withoutProfileSecrets(reading.Request.Subject, response.Data)
			if isEnvironment(reading.Request.Subject) {
				response.Data = exec.Blob(strings.Join(neededVariables(string(response.Data)), "\x00"))
			}
		case exec.ReadCommand:
			for program, filter := range outputFilters {
				if output := response.Output; output != nil && runs(reading.Request, program) {
					cleared := *output
					cleared.Text = filter(output.Text)
					response.Output = &cleared
				}
			}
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

func runs(request exec.Request, program string) bool {
	return request.Command != nil && len(request.Command.Argv) > 0 && request.Command.Argv[0] == program
}
