package packages

import (
	"regexp"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

var (
	installedLine = regexp.MustCompile(`(?m)^installed (\S+)`)
	removedLine   = regexp.MustCompile(`(?m)^Remv (\S+)`)
	requiredLine  = regexp.MustCompile(`(?m)^required by (\S+)`)
)

// InstalledOf picks the packages that are installed.
func (m Manager) InstalledOf(host *probe.Host, names ...string) []string {
	return ask(host, m.Installed, names, installedLine)
}

// RemovedWith lists the installed packages that match, and all that their removal would take along.
func (m Manager) RemovedWith(host *probe.Host, patterns ...string) []string {
	return ask(host, m.WouldRemove, patterns, removedLine)
}

// Requiring lists the packages that require one of these by its name, and not just a library that is in it.
func (m Manager) Requiring(host *probe.Host, names ...string) []string {
	return ask(host, m.WhatRequires, names, requiredLine)
}

// ask goes by the lines alone: these commands fail if any one name has no answer.
func ask(host *probe.Host, command, names []string, line *regexp.Regexp) []string {
	if len(command) == 0 || len(names) == 0 {
		return nil
	}
	return namesIn(host.Query(exec.Run(slices.Concat(command, names)...)), line)
}

func namesIn(output exec.Output, pattern *regexp.Regexp) []string {
	var names []string
	for _, match := range pattern.FindAllStringSubmatch(text.CleanLines(output.Text), -1) {
		names = append(names, match[1])
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
