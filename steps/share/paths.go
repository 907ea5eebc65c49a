package share

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

var (
	// systemTrees are the system's with all beneath them. In systemFolders, people also keep data.
	systemTrees = []string{
		"/bin", "/boot", "/dev", "/efi", "/etc", "/lib", "/lib32", "/lib64", "/libx32", "/proc", "/run", "/sbin", "/snap", "/sys", "/usr",
		"/root/.ssh", "/var/cache", "/var/lock", "/var/log", "/var/run", "/var/spool",
		"/var/lib/apt", "/var/lib/dpkg", "/var/lib/ibwizard", "/var/lib/nfs", "/var/lib/pacman", "/var/lib/pve-cluster", "/var/lib/rpm",
		"/var/lib/systemd",
	}
	systemFolders = []string{"/", "/root", "/tmp", "/var", "/var/lib", "/var/tmp"}
)

func isSystems(folder string) bool {
	return slices.Contains(systemFolders, folder) || slices.ContainsFunc(systemTrees, func(tree string) bool { return isWithin(folder, tree) })
}

func isWithin(folder, tree string) bool {
	return folder == tree || strings.HasPrefix(folder, strings.TrimSuffix(tree, "/")+"/")
}

// resolved follows the links in a path as far as it exists. It stays out of network mounts, which can hang.
func resolved(host *probe.Host, folder string) string {
	if host == nil || folder == "/" || !path.IsAbs(folder) {
		return folder
	}
	whole := path.Join(resolved(host, path.Dir(folder)), path.Base(folder))
	if _, remote := remoteAbove(host, whole); !remote {
		if real, err := host.RealPath(whole); err == nil {
			return real
		}
	}
	return whole
}

func remoteAbove(host *probe.Host, folder string) (mount, bool) {
	above := holderOf(host, folder)
	return above, above.isNFS() || above.kind == "autofs"
}

// Validate implements steps.Validator.
func (Step) Validate(env steps.Env) error {
	switch {
	case optionExport.Get(env) == "" && optionMount.Given(env) && optionExport.Asked(env):
		return steps.BadInput("--mount needs --export, which names the folder")
	case optionFarAddress.Get(env).IsValid() && len(env.Hosts) > 1:
		return steps.BadInput("--far-address is for a host that cannot be reached; with --peer, leave it out")
	case optionExport.Get(env) == "":
		return nil
	}
	s, err := placesOf(env)
	if err != nil {
		return err
	}
	for _, folder := range []string{s.folder, s.mountPoint} {
		// exportfs reads an escaped backslash twice, and systemd drops a space at the end.
		if !path.IsAbs(folder) || strings.Contains(folder, `\`) || strings.TrimSpace(folder) != folder || text.Clean(folder) != folder {
			return steps.BadInput("%q cannot be written in the files of NFS; a path starts with /, has no backslash, and does not end in a space", folder)
		}
	}
	if _, typed := steps.SplitHost(optionExport.Get(env)); isSystems(s.folder) && path.Clean(typed) != s.folder {
		return steps.BadInput("%s leads to %s, which is a folder of the system; choose one that holds only data", typed, s.folder)
	}
	if err := s.checkFolder(); err != nil {
		return err
	}
	return s.checkMountPoint()
}

func (s share) checkFolder() error {
	if isSystems(s.folder) {
		return steps.BadInput("%s is a folder of the system, and is not shared; choose one that holds only data", s.folder)
	}
	if s.server == nil {
		return nil
	}
	if above, remote := remoteAbove(s.server, s.folder); remote {
		return steps.BadInput("%s on %s is itself mounted from %s; share it from its own host", s.folder, s.server.Label(), above.source)
	}
	switch info, err := s.server.Info(s.folder); {
	case exec.Missing(err):
		return steps.BadInput("there is no folder %s on %s; make it first, or name its host, as in --export HOST:%[1]s", s.folder, s.server.Label())
	case err == nil && !info.Mode.IsDir():
		return steps.BadInput("%s on %s is a file; name a folder", s.folder, s.server.Label())
	}
	return nil
}

func (s share) checkMountPoint() error {
	const longestUnit = 255
	if isSystems(s.mountPoint) {
		return steps.BadInput("%s is a folder of the system; mount at a new one, such as %s", s.mountPoint, defaultMountPoint(s.folder))
	}
	if len(unitOf(s.mountPoint, automountUnit)) > longestUnit {
		return steps.BadInput("%s is too long for systemd, which spells out each space and Chinese character; give a shorter --mount", s.mountPoint)
	}
	if s.client == nil || isOwn(s.client, s.mountPoint) {
		return nil
	}
	if above, remote := remoteAbove(s.client, s.mountPoint); remote || above.point == s.mountPoint {
		return steps.BadInput("%s on %s has %s mounted, which stays as it is; choose another --mount", above.point, s.client.Label(), above.source)
	}
	if info, err := s.client.Info(s.mountPoint); err == nil && !info.Mode.IsDir() {
		return steps.BadInput("%s on %s is a file; choose another --mount", s.mountPoint, s.client.Label())
	}
	return s.checkEmpty()
}

func (s share) checkEmpty() error {
	if names, _ := s.client.List(s.mountPoint); len(names) > 0 {
		return steps.BadInput("%s on %s holds files (%s is one), which a mount would hide; choose an empty folder or a new one",
			s.mountPoint, s.client.Label(), text.Clean(names[0]))
	}
	return nil
}

// checkConflicts refuses to write a rival of a person's export or mount.
func (s share) checkConflicts() error {
	for _, host := range steps.Where([]*probe.Host{s.server, s.client}, func(host *probe.Host) bool { return host != nil }) {
		if host.Lacks("/run/systemd/system") {
			return steps.Refuse("no-systemd", "%s does not run systemd, so a share cannot be kept there; `ibwizard use nfs` has the lines", host.Label())
		}
	}
	if s.server != nil {
		for _, theirs := range otherExports(s.server) {
			if theirs.folder == s.folder && theirs.isOnlyFor(s.clientAddress) {
				return steps.Refuse("cannot-configure", "%s on %s exports %s to %s already, and stays as it is; `ibwizard use nfs` has the lines to mount it over RDMA",
					theirs.place, s.server.Label(), s.folder, theirs.client)
			}
		}
		for _, theirs := range exportsByHand(s.server) {
			if theirs.folder == s.folder && theirs.isOnlyFor(s.clientAddress) {
				return steps.Refuse("cannot-configure", "%s exports %s to %s already, by exportfs alone, and that stays as it is; `%s` there ends it",
					s.server.Label(), s.folder, theirs.client, exec.Quote("exportfs", "-u", s.export().target()))
			}
		}
	}
	if s.client == nil {
		return nil
	}
	for _, theirs := range configuredMounts(s.client) {
		if theirs.point == s.mountPoint && !theirs.own {
			return steps.Refuse("cannot-configure", "%s on %s mounts %s at %s, and stays as it is; choose another --mount",
				theirs.place, s.client.Label(), cmp.Or(theirs.source, theirs.kind), s.mountPoint)
		}
	}
	if _, remote := remoteAbove(s.client, s.mountPoint); !remote {
		return s.checkEmpty() // files may have been put there while the server was away
	}
	return nil
}
