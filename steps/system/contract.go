// Package system is what differs between hosts. Its own files restart a card safely, and name what most steps need.
// Beneath it are configuration files, packages, services, interfaces and network managers.
package system

import (
	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/configfile"
	"ibwizard/steps/system/links"
	"ibwizard/steps/system/packages"
)

// File is one file's wanted content.
type File = configfile.File

// Need is something that a package provides.
type Need = packages.Need

// Header starts every file that is wholly ibwizard's.
const Header = configfile.Header

// The IPoIB modes.
const (
	Datagram  = links.Datagram
	Connected = links.Connected
)

// PlanFiles plans those that differ, with their diffs and their undo. It keeps what a person wrote.
func PlanFiles(host *probe.Host, files ...File) (exec.Plan, error) {
	return configfile.Plan(host, files...)
}

// Install plans the packages for some needs.
func Install(env steps.Env, host *probe.Host, needs ...Need) (exec.Plan, error) {
	return packages.Install(env, host, needs...)
}
