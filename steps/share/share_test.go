package share_test

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

const media = "export=/tank/media"

// withMedia has a running server with an export of the owner's, and a peer that can mount.
func withMedia(t *testing.T, mode string) (here, peer *fixtures.Host, rig steptest.Rig) {
	here, peer = steptest.AddressedPair(t, mode)
	here.Write("/tank/media/film.mkv", strings.Repeat("x", 2<<20))
	here.Write("/etc/exports", "/srv/backup 10.0.2.0/24(rw)\n")
	here.Install("nfs-kernel-server")
	here.Enable("nfs-server.service")
	peer.Install("nfs-common")
	here.Reboot()
	return here, peer, steptest.On(t, here, peer)
}

func filesUnder(h *fixtures.Host, prefix string) (content string) {
	for _, name := range slices.Sorted(maps.Keys(h.Files)) {
		if strings.HasPrefix(name, prefix) {
			content += name + "\n" + h.Files[name].Content
		}
	}
	return content
}

func TestAFolderIsSharedProvedKeptAndTakenBack(t *testing.T) {
	steptest.Each(t, map[string]string{"InfiniBand": "ib", "RoCE": "eth"}, func(t *testing.T, mode string) {
		here, peer, rig := withMedia(t, mode)
		before, peerBefore, data := here.Configuration(), peer.Configuration(), filesUnder(here, "/tank")
		o := rig.Run("share", media, "mount=/mnt/media").Exits(0).Says("Proved: the mount has proto=rdma", "It reads at 500 MB/s", "The disk limits it")
		o.Keeps(here, "/var/lib/nfs/etab", "/tank/media\t10.9.0.2(rw,sync,root_squash,no_subtree_check)", "/srv/backup")
		o.Want(len(steptest.Started(here, "restart"))+len(steptest.Started(here, "exportfs -r")) == 0, "the server to be left running")
		o.Want(strings.Contains(filesUnder(peer, "/etc/systemd/system/mnt-media.mount"), "nofail"), "a mount that holds no boot up")
		again := rig.Run("share", media, "mount=/mnt/media").Exits(0).Says("Proved")
		again.Want(!again.Changed, "no change")

		here.Reboot()
		peer.Reboot()
		rig.Status().Says("on peer: /mnt/media is mounted over RDMA", "/tank/media is exported to 10.9.0.2")
		rig.Doctor().NeverSays("[nfs-")

		rig.Undo("share").Succeeds("in the undo")
		steptest.SameConfiguration(t, before, here)
		steptest.SameConfiguration(t, peerBefore, peer)
		o.Want(filesUnder(here, "/tank") == data && filesUnder(peer, "/mnt") == "", "the data as it was, and no mount point")
	})
}

func TestBareHostsGetWhatTheyLackAndThePeerCanServe(t *testing.T) {
	here, peer := steptest.AddressedPair(t, "ib")
	peer.MakeFolder("/数据/电影 #1 100%")
	o := steptest.On(t, here, peer).Run("share", "export=root@peer：/数据/电影 #1 100%/", "read-only").Exits(0).
		Says("speed was not measured", "asked for its free space", "The share is read-only").NeverSays("during a read", "may still write")
	o.Want(len(steptest.Started(peer, " nfs-kernel-server")) == 1 && len(steptest.Started(here, " nfs-common")) == 1, "a package each")
	o.Want(strings.Contains(filesUnder(peer, "/etc/exports.d"), "\n/数据/电影\\040\\0431\\040100% 10.9.0.1(ro,"), "an escaped export")
	o.Keeps(here, `/etc/systemd/system/mnt-\xe7\x94\xb5\xe5\xbd\xb1\x20\x231\x20100\x25.mount`, "What=10.9.0.2:/数据/电影 #1 100%%\n", "Where=/mnt/电影 #1 100%%\n", ",ro,")

	steptest.On(t, here, peer).Run("share", "export=peer:/数据/电影 #1 100%").Keeps(peer, "/var/lib/nfs/etab", "(ro,")
	steptest.On(t, here, peer).Run("share", "export=peer:/数据/电影 #1 100%", "read-only=no").
		Keeps(peer, "/var/lib/nfs/etab", "(rw,").Keeps(here, "/proc/mounts", " rw,")
}

func TestRefusalsChangeNothing(t *testing.T) {
	type refusal struct {
		flags      []string
		prepare    func(here, peer *fixtures.Host)
		code, says string
	}
	at := func(point string) []string { return []string{media, "mount=" + point} }
	steptest.Each(t, map[string]refusal{
		"no folder":     {nil, nil, "bad-input", "--export"},
		"the root":      {[]string{"export=/"}, nil, "bad-input", "folder of the system"},
		"etc":           {[]string{"export=/srv/../etc/ssh"}, nil, "bad-input", "folder of the system"},
		"a link to etc": {[]string{"export=/srv/l"}, func(h, _ *fixtures.Host) { h.Files["/srv/l"] = fixtures.File{Target: "/etc"} }, "bad-input", "/srv/l leads to /etc"},
		"a typo":        {[]string{"export=/tank/meida"}, nil, "bad-input", "no folder /tank/meida"},
		"a file":        {[]string{"export=/tank/media/film.mkv"}, nil, "bad-input", "is a file"},
		"a third host":  {[]string{"export=nas:/tank"}, nil, "bad-input", "neither this host nor the peer"},
		"half a path":   {[]string{"export=peer:tank"}, nil, "bad-input", "whole path"},
		"over usr":      {at("/usr/share/x"), nil, "bad-input", "folder of the system"},
		"own host":      {at("demo:/mnt/x"), nil, "bad-input", "other host"},
		"a backslash":   {at(`/mnt/a\040b`), nil, "bad-input", "backslash"},
		"too long":      {at("/mnt/" + strings.Repeat("长", 30)), nil, "bad-input", "too long for systemd"},
		"over files":    {at("/mnt/x"), func(_, p *fixtures.Host) { p.Write("/mnt/x/.notes", "") }, "bad-input", "holds files"},
		"over a mount":  {at("/mnt/x"), func(_, p *fixtures.Host) { p.Write("/proc/mounts", "/dev/sdb /mnt/x ext4 rw 0 0\n") }, "bad-input", "/dev/sdb mounted"},
		"in fstab": {at("/mnt/a b"), func(_, p *fixtures.Host) { p.Write("/etc/fstab", "# disks\nnas:/x\t/mnt/a\\040b/ nfs noauto 0 0\n") },
			"cannot-configure", "/etc/fstab:2"},
		"exported already": {at("/mnt/x"), func(h, _ *fixtures.Host) {
			h.Write("/etc/exports", "\n\"/tank/media/\" nas(ro) \\\n  10.9.0.2(rw) # ours\n")
		},
			"cannot-configure", "/etc/exports:2"},
		"exported by hand": {at("/mnt/x"), func(h, _ *fixtures.Host) { h.Write("/var/lib/nfs/etab", "/tank/media\t10.9.0.2(ro,sync)\n") },
			"cannot-configure", "exportfs -u 10.9.0.2:/tank/media"},
		"no module": {at("/mnt/x"), func(_, p *fixtures.Host) {
			p.Reply("^modinfo -n rpcrdma", 1, "modinfo: ERROR: Module rpcrdma not found.\n")
		},
			"no-package", "mlnx-nfsrdma"},
		"a stray route": {at("/mnt/x"), func(h, _ *fixtures.Host) { h.IP("link set dev ibp17s0d1 up", "route add 10.9.0.2/32 dev ibp17s0d1") },
			"no-address", "doctor"},
	}, func(t *testing.T, c refusal) {
		here, peer, rig := withMedia(t, "ib")
		if c.prepare != nil {
			c.prepare(here, peer)
		}
		rig.Run("share", c.flags...).Refuses(c.code).Says(c.says).ChangesNothing()
	})
}

func TestALinkWithoutAddressesComesFirst(t *testing.T) {
	here, peer := steptest.EquippedPair("eth", "eth")
	here.MakeFolder("/tank/media")
	steptest.On(t, here, peer).Run("share", media).Exits(1).Says("run ip --address auto").ChangesNothing()
	steptest.On(t, here, peer).Apply(media, "address=auto").Exits(0).Keeps(peer, "/proc/mounts", "proto=rdma")
}

func TestUndoRefusesWhileTheMountIsBusy(t *testing.T) {
	for _, server := range []string{"", "peer:"} {
		here, peer, rig := withMedia(t, "ib")
		peer.MakeFolder("/tank/media")
		rig.Run("share", "export="+server+"/tank/media").Exits(0)
		client := map[string]*fixtures.Host{"": peer, "peer:": here}[server]
		client.Files["/proc/77/cwd"] = fixtures.File{Target: "/mnt/media/films"}
		client.Write("/proc/77/comm", "bash\n")
		before, peerBefore := here.Configuration(), peer.Configuration()
		rig.Undo("share").Refuses("mount-busy").Says("bash (process 77)")
		steptest.SameConfiguration(t, before, here)
		steptest.SameConfiguration(t, peerBefore, peer)
		delete(client.Files, "/proc/77/cwd")
		client.Reply("^find /proc", 1, "/usr/bin/find: '/proc/912/fd/5': No such file or directory\n")
		o := rig.Undo("share").Succeeds("once it is free")
		o.Want(strings.Index(o.Text, "umount") < strings.Index(o.Text, "exportfs -u"), "the unmount first")
	}
}

func TestWithoutAPeerEachEndIsDoneByItself(t *testing.T) {
	here, peer, _ := withMedia(t, "ib")
	peer.Label = ""
	peer.Provide("journalctl")
	steptest.On(t, peer).Run("share", "export=10.9.0.1:/tank/media").Exits(0).NeverSays("Proved").
		Says("waits for its server", "Connection refused", "--far-address 10.9.0.2", "exportfs -i -o rw,sync,root_squash,no_subtree_check 10.9.0.2:/tank/media")
	steptest.On(t, here).Run("share", media, "far-address=10.8.0.2").Refuses("no-address")
	steptest.On(t, here).Run("share", media, "mount=/mnt/my films").Exits(0).NeverSays("Proved").
		Says("exported to 10.9.0.2", "mount -t nfs -o proto=rdma,port=20049 10.9.0.1:/tank/media '/mnt/my films'", `/mnt/my\040films nfs`, "else umount '/mnt/my films'")
	steptest.On(t, peer).Run("share", "export=10.9.0.1:/tank/media").Exits(0).Says("Proved", "could not be measured")
}

func TestBehindASwitchTheFarAddressIsNotGuessed(t *testing.T) {
	here, _, _ := withMedia(t, "ib")
	steptest.Near(here).ThroughSwitch()
	steptest.On(t, here).Run("share", media).Refuses("no-address").Says("--far-address")
}

func TestTwoCardsInOneHostHaveNobodyToShareWith(t *testing.T) {
	h := steptest.Addressed(t)
	h.MakeFolder("/tank/media")
	steptest.On(t, h).Run("share", media).Refuses("no-far-end")
}

func TestAMountThatIsNotRDMAIsNotDone(t *testing.T) {
	_, peer, rig := withMedia(t, "ib")
	rig.Run("share", media).Exits(0)
	peer.Reply("^timeout", 0, "1073741824 bytes (1.1 GB, 1.0 GiB) copied, 1.2 s, 895 MB/s\n")
	rig.Run("share", media).Exits(1).Blames("share-not-rdma").Says("did not move the counters")
	steptest.EditByHand(peer, "/proc/mounts", "proto=rdma", "proto=tcp")
	rig.Run("share", media).Exits(1).Blames("share-not-rdma").Says("mounted over tcp")
}

func TestATCPMountOfTheSameServerGetsNoCompany(t *testing.T) {
	_, peer, rig := withMedia(t, "ib")
	peer.Write("/proc/mounts", "10.9.0.1:/srv/backup /mnt/backup nfs4 rw,vers=4.2,proto=tcp,addr=10.9.0.1 0 0\n")
	rig.Run("share", media).Exits(0).Keeps(peer, "/etc/systemd/system/mnt-media.mount", "vers=4.1")
}

func TestAWritableExportAboveAReadOnlyShareIsNamed(t *testing.T) {
	here, _, rig := withMedia(t, "ib")
	here.Write("/etc/exports", "/tank/med *(rw)\n/tank 10.8.0.0/24(rw) 10.9.0.0/24(ro)\n")
	rig.Run("share", media, "read-only").Exits(0).NeverSays("may still write")
	here.Write("/etc/exports", "/tank 10.9.0.0/24(rw)\n")
	rig.Run("share", media, "read-only").Exits(0).Says("/tank is exported to 10.9.0.0/24 for writing")
}

func TestAnOpensmThatNFSWouldWakeIsNamed(t *testing.T) {
	_, peer, rig := withMedia(t, "ib")
	rig.Run("share", media).Says("start opensm.service on peer").NeverSays("opensm.service on this host")
	peer.Purge("opensm")
	rig.Run("share", media, "mount=/mnt/other").NeverSays("opensm")
}

func TestTheQuestionsNeedNoFlag(t *testing.T) {
	here, _, rig := withMedia(t, "ib")
	rig.AtKeyboard("/etc\n/tank/media\n\ny\ny\ny\ny\n").Run("share").Exits(0).Says("folder of the system", "/mnt/media").Keeps(here, "/var/lib/nfs/etab", "10.9.0.2(ro,")
}
