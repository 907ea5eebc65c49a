package packages

import (
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

var unobtainable = []string{
	"Unable to locate package", "has no installation candidate", "Failed to fetch", "Unable to fetch", "unmet dependencies", // apt
	"Failed to download metadata", "Unable to find a match", "Could not resolve host", "Cannot find a valid baseurl", // dnf, yum
	"not found in package names", "target not found", "failed retrieving file", // zypper, pacman
}

// unreadRepository is what a manager says before it goes on without one, which may be the one that has the package.
var unreadRepository = []string{"Failed to download metadata", "Skipping repository", "database file for"}

func (m Manager) explain(output exec.Output, names string) error {
	says := func(text string) bool { return strings.Contains(output.Text, text) }
	err := output.Failed()
	switch unknown := m.unknownNames(output); {
	case err == nil || slices.Contains(m.Notices, output.Exit):
		return nil
	case m.isLockedOut(output):
		return text.Errorf("another program holds %s's lock; let it finish, then try again (%w)", m.Program, err)
	case says("No space left on device") || says("enough free space") || says("enough free disk space"):
		return text.Errorf("the disk is full; free some space, then try again (%w)", err)
	case says("Read-only file system"):
		return text.Errorf("the file system is read-only; remount it read-write, then try again (%w)", err)
	case len(unknown) > 0 && !slices.ContainsFunc(unreadRepository, says):
		return explainUnknown(unknown, err)
	case len(unknown) > 0 || slices.ContainsFunc(unobtainable, says):
		return text.Errorf("the packages could not be fetched; with no network, bring %s and what they depend on, "+
			"and name their folder with --package-dir (%w)", names, err)
	}
	return err
}

func (m Manager) isLockedOut(output exec.Output) bool {
	says := func(text string) bool { return strings.Contains(output.Text, text) }
	return slices.ContainsFunc(m.Locked, says) || (output.TimedOut && slices.ContainsFunc(m.Waits, says))
}

func (m Manager) unknownNames(output exec.Output) []string {
	if m.Unknown == nil {
		return nil
	}
	return namesIn(output, m.Unknown)
}

func explainUnknown(names []string, err error) error {
	if slices.Equal(names, []string{string(Qperf)}) {
		return text.Errorf("no enabled repository has qperf, which newer releases of RHEL leave out; "+
			"`--test write_bw` and `--test tcp` measure without it (%w)", err)
	}
	return text.Errorf("no enabled repository has %s; enable one that does, or bring the files and name their folder with --package-dir (%w)",
		strings.Join(names, " "), err)
}
