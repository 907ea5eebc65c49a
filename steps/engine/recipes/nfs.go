package recipes

import (
	"ibwizard/exec/text"
)

func nfs() topic {
	return topic{name: "nfs", title: text.T("A folder over NFS with RDMA"), unready: kernelUser("rpcrdma", "rpcrdma"), write: writeNFS}
}

func writeNFS(l link) ([]string, []Part) {
	notes := []string{
		text.F("`sudo %s` does all this, and keeps it across reboots.", l.command("run", "share", "--export", "DIR", "--mount", "DIR")),
		text.T("The lines below do it by hand, and last until a reboot."),
	}
	return append(notes, l.ofedNotes()...), []Part{nfsServer(l), nfsClient(l)}
}

func nfsServer(l link) Part {
	s := l.script(false, text.T("export the folder"), nil)
	s.choose("FOLDER=/srv/ibwizard-nfs", text.T("Only the far host gets FOLDER. Its root counts as nobody, and writes only where anybody may."))
	s.needFarAddress()
	s.install(tool{"exportfs", "nfs-kernel-server", "nfs-utils"})
	s.run(`
mkdir -p "$FOLDER"
modprobe rpcrdma
systemctl start nfs-server
grep -qx 'rdma 20049' /proc/fs/nfsd/portlist || echo 'rdma 20049' >/proc/fs/nfsd/portlist
exportfs -o rw,root_squash,no_subtree_check {[far]}:"$FOLDER"`)
	s.takeBack(text.T("To stop exporting:"), `exportfs -u {[far]}:"$FOLDER"`)
	return s.part()
}

func nfsClient(l link) Part {
	s := l.script(true, text.T("mount it"), words{"proto": pick(l.ipv6(), "rdma6", "rdma")})
	s.choose("FOLDER=/srv/ibwizard-nfs MOUNT=/mnt/ibwizard-nfs", text.T("FOLDER is the exported one, and MOUNT is where it appears."))
	s.install(tool{"mount.nfs", "nfs-common", "nfs-utils"})
	s.run(`mkdir -p "$MOUNT"`)
	s.stopUnless(`[ -z "$(ls -A "$MOUNT")" ]`, text.T("MOUNT is not empty."), 1)
	s.run(`
modprobe rpcrdma
mountpoint -q "$MOUNT" || mount -t nfs -o proto={proto},port=20049 {[near]}:"$FOLDER" "$MOUNT"`)
	s.explain(text.T("Proof: this prints the mount only if it uses RDMA."))
	s.stopUnless(`findmnt -n -o SOURCE,OPTIONS --mountpoint "$MOUNT" | grep proto=rdma`,
		text.T("MOUNT does not use RDMA. Beside a TCP mount of the same server it shares that connection: unmount it, and add vers=4.1 to the options."), 1)
	s.takeBack(text.T("To unmount:"), `umount "$MOUNT"`)
	return s.part()
}
