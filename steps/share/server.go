package share

import (
	"fmt"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/services"
)

const (
	serverUnit = "nfs-server.service"
	portList   = "/proc/fs/nfsd/portlist"
	rdmaPort   = "20049"
	listener   = "rdma 20049"
)

// listenerFile works with every nfs-utils, and leaves a person's nfs.conf as it is. A failure must not stop their TCP clients.
var listenerFile = system.File{
	Path:    services.UnitDir + "/" + serverUnit + ".d/ibwizard-rdma.conf",
	Content: fmt.Sprintf("%s[Service]\nExecStartPost=-/bin/sh -c 'grep -qx \"%s\" %s || echo %[2]s > %[3]s'\n", system.Header, listener, portList),
}

var staysListening = text.Define("nfs-rdma-listener", "the NFS server's listening for RDMA, which ends when it next stops")

func (s share) export() export {
	options := "rw,sync,root_squash,no_subtree_check"
	if s.readOnly {
		options = strings.Replace(options, "rw", "ro", 1)
	}
	// Other file systems, such as mergerfs and tmpfs, have no id that file handles could use.
	withID := []string{"", "ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs"}
	if s.server != nil && !slices.Contains(withID, holderOf(s.server, s.folder).kind) {
		options += ",fsid=" + exec.Blob(s.folder).SHA256()[:32]
	}
	return export{folder: s.folder, client: s.clientAddress.String(), options: options}
}

func (s share) exportFile() system.File {
	e := s.export()
	return system.File{Path: ownPrefix + shortName(e.folder, e.client) + ".exports", Content: fmt.Sprint(system.Header, e.line(), "\n"), Needs: []string{e.client}}
}

func listens(host *probe.Host, port string) bool {
	listeners, _ := host.Text(portList) // it is not there before the server has run
	return slices.Contains(strings.Split(listeners, "\n"), strings.Replace(listener, rdmaPort, port, 1))
}

func (s share) isExported() bool {
	plan, err := s.planServer()
	return err == nil && len(plan) == 0 && s.server.Has(serving.program)
}

// planServer never restarts the server, and never has it read all its files again: either would disturb a person's exports.
func (s share) planServer() (exec.Plan, error) {
	host := s.server
	if host == nil {
		return nil, nil
	}
	exporting, err := system.PlanFiles(host, s.exportFile())
	if err != nil {
		return nil, err
	}
	plan, err := system.PlanFiles(host, listenerFile)
	if err != nil {
		return nil, err
	}
	if len(plan) > 0 {
		plan = append(plan, services.ReloadSystemd()...)
	}
	if wider := s.widerExport(); len(exporting) > 0 && wider.folder != "" {
		exporting[0].Note = text.F("%s exports this folder to %s. For %s alone, the new line counts instead.", wider.place, wider.client, s.clientAddress)
	}
	if len(exporting) > 0 {
		exporting[0].Note = text.Paragraph(exporting[0].Note, s.writableAnyway())
	}
	plan = append(exporting, plan...)
	if enabled, known := services.UnitEnabled(host, serverUnit); known && !enabled {
		plan = append(plan, services.Enable(serverUnit)...)
	}
	switch {
	case !services.UnitActive(host, serverUnit):
		start := services.Start(serverUnit)
		if theirs := otherExports(host); len(theirs) > 0 {
			start[0].Note = text.F("The server is not running. Once it is, it serves your own exports too, such as %s.", theirs[0].place)
		}
		return append(plan, start...).On(host.Name()), nil
	case !listens(host, rdmaPort):
		plan = append(plan, exec.Change{
			Title: text.T("let the running NFS server listen for RDMA"), Op: exec.SetAttribute{Path: portList, Value: listener}, Stays: staysListening.With(),
		})
	}
	// The file may hold a person's edit, which then counts.
	wanted := s.export()
	if written := exportsIn(host, s.exportFile().Path); len(exporting) == 0 && len(written) > 0 {
		wanted = written[0]
	}
	return append(plan, planExport(host, wanted)...).On(host.Name()), nil
}

func (s share) widerExport() export {
	return steps.First(otherExports(s.server), func(e export) bool { return e.folder == s.folder && e.mayCover(s.clientAddress) })
}

// writableAnyway is empty unless the client can reach a read-only share through a writable export above it.
func (s share) writableAnyway() string {
	if !s.readOnly || s.server == nil {
		return ""
	}
	above := steps.First(append(exportsIn(s.server, liveExports), otherExports(s.server)...), func(e export) bool {
		return e.folder != s.folder && isWithin(s.folder, e.folder) && !e.readOnly() && e.mayCover(s.clientAddress)
	})
	if above.folder == "" {
		return ""
	}
	return text.F("%s is exported to %s for writing, so the other host may still write to %s through that.", above.folder, above.client, s.folder)
}

func planExport(host *probe.Host, wanted export) exec.Plan {
	if live, exported := inForce(host, wanted); exported && live.readOnly() == wanted.readOnly() {
		return nil
	}
	return exec.Do(text.F("export %s to %s", wanted.folder, wanted.client), "exportfs", "-i", "-o", wanted.options, wanted.target())
}
