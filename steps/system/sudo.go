package system

import "ibwizard/probe"

// BeyondSudo is where ibwizard is installed, if `sudo ibwizard` would not find it there.
// Only root can read sudo's own search path, so this goes by the RHEL family's default.
func BeyondSudo(host *probe.Host) (program string, beyond bool) {
	const local = "/usr/local/bin/ibwizard"
	if host.Root() || !host.OS().Is("rhel", "centos", "ol") {
		return "", false
	}
	return local, host.Exists(local) && !host.Exists("/usr/bin/ibwizard")
}
