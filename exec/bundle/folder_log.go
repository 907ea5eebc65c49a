package bundle

import (
	"context"
	"regexp"
	"strings"

	"ibwizard/exec"
)

// kernelLogs are where a sosreport keeps the kernel's messages of the present boot, the best first.
var kernelLogs = []string{
	"/sos_commands/kernel/dmesg", "/sos_commands/kernel/dmesg_-T", "/sos_commands/general/dmesg",
	"/sos_commands/logs/journalctl_--no-pager_--boot", "/sos_commands/logs/journalctl_--no-pager_--catalog_--boot",
	"/dmesg", "/var/log/dmesg",
}

var journalLine = regexp.MustCompile(`^(\w{3} [ \d]\d [\d:]{8}) \S+ (\S+): `)

// kernelLog answers from the first log that has any text. dmesg leaves none where it was not allowed to read.
func (f *Folder) kernelLog(ctx context.Context, request exec.Request) exec.Response {
	wanted, err := regexp.Compile(request.Subject)
	if err != nil {
		return exec.Response{Err: exec.Fail(err)}
	}
	for _, file := range kernelLogs {
		log := string(f.Read(ctx, exec.Request{Kind: exec.ReadTail, Subject: file, Limit: exec.MaxFileSize}).Data)
		if strings.TrimSpace(log) == "" || strings.HasPrefix(log, "dmesg: ") {
			continue
		}
		var kept exec.Blob
		for line := range strings.Lines(log) {
			if !wanted.MatchString(line) {
				continue
			}
			switch match := journalLine.FindStringSubmatch(line); {
			case match == nil:
				kept = append(kept, line...)
			case match[2] == "kernel":
				kept = append(kept, "["+match[1]+"] "+line[len(match[0]):]...)
			}
		}
		return exec.Response{Data: kept}
	}
	return unknown(request)
}
