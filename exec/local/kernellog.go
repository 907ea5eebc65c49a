package local

import (
	"regexp"
	"strings"

	"golang.org/x/sys/unix"
)

func readKernelLog(pattern string) (string, error) {
	wanted, err := regexp.Compile(pattern)
	if err != nil {
		return "", err
	}
	size, err := unix.Klogctl(unix.SYSLOG_ACTION_SIZE_BUFFER, nil)
	if err != nil {
		return "", err
	}
	buffer := make([]byte, 2*size) // the text is longer than the ring that holds it
	n, err := unix.Klogctl(unix.SYSLOG_ACTION_READ_ALL, buffer)
	if err != nil {
		return "", err
	}
	var kept strings.Builder
	for line := range strings.Lines(string(buffer[:n])) {
		if wanted.MatchString(line) {
			_, message, _ := strings.Cut(line, ">") // after the priority
			kept.WriteString(message)
		}
	}
	return kept.String(), nil
}
