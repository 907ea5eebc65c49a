package share

import (
	"fmt"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps"
)

// presentClientLines is for a far end that ibwizard cannot reach.
func (s share) presentClientLines(result *steps.Result) {
	own := []string{"ibwizard", "run", "share", "--export", s.source(), "--mount", s.mountPoint}
	if s.readOnly {
		own = append(own, "--read-only")
	}
	options := strings.Join(s.transportOptions(), ",")
	inTable := strings.NewReplacer(" ", `\040`).Replace
	entry := fmt.Sprintf("%s %s nfs %s,nofail,_netdev,x-systemd.automount,x-systemd.mount-timeout=%.0f 0 0",
		inTable(s.source()), inTable(s.mountPoint), options, mountLimit.Seconds())
	overTCP := text.T("Unmounted: it shared the connection of a TCP mount of that server. Add vers=4.1 to both lists of options, and paste again.")
	result.Detail("With ibwizard on the other host, `%s` does the rest and proves it.", exec.Quote(own...))
	result.Detail("Or install nfs-common or nfs-utils there, and paste these as root. They keep the mount only if it shows proto=rdma.")
	result.ToPaste = []string{
		exec.Quote("mkdir", "-p", s.mountPoint),
		exec.Quote("mount", "-t", "nfs", "-o", options, s.source(), s.mountPoint) + " &&",
		fmt.Sprintf("if findmnt -n -o OPTIONS --mountpoint %s | grep proto=rdma", exec.Quote(s.mountPoint)),
		fmt.Sprintf("then %s >> /etc/fstab", exec.Quote("printf", `%s\n`, entry)),
		fmt.Sprintf("else umount %s; echo %s; fi", exec.Quote(s.mountPoint), exec.Quote(overTCP)),
	}
}

func (s share) presentServerLines(result *steps.Result) {
	own := []string{"ibwizard", "run", "share", "--export", s.folder, "--far-address", s.clientAddress.String()}
	if s.readOnly {
		own = append(own, "--read-only")
	}
	write := func(path, content string) string {
		return exec.WriteFile{Path: path, Content: exec.Blob(content), Mode: 0o644}.Shell()
	}
	result.Detail("With ibwizard on the other host, `%s` exports it. Then run this step again, for the proof.", exec.Quote(own...))
	result.Detail("Or install nfs-kernel-server or nfs-utils there, and paste these as root.")
	result.ToPaste = []string{
		write(exportsDir+"/rdma-"+shortName(s.folder, s.export().client)+".exports", s.export().line()+"\n"),
		// Without the number, Debian's server looks for a name that /etc/services lacks, and listens for TCP alone.
		write("/etc/nfs.conf.d/rdma.conf", fmt.Sprintf("[nfsd]\nrdma=y\nrdma-port=%s\n", rdmaPort)),
		exec.Quote("systemctl", "enable", "--now", serverUnit),
		exec.Quote("grep", "-qx", listener, portList) + " || " + exec.SetAttribute{Path: portList, Value: listener}.Shell(),
		exec.Quote("exportfs", "-i", "-o", s.export().options, s.export().target()),
	}
}
