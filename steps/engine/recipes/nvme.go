package recipes

import (
	"encoding/binary"
	"fmt"

	"ibwizard/exec/text"
)

func nvme() topic {
	return topic{name: "nvme", title: text.T("A disk over NVMe with RDMA"), unready: kernelUser("nvmet_rdma", "nvme_rdma"), write: writeNVMe}
}

// The far host connects under a name of the recipe's own, so that the target need not wait for nvme-cli to make one.
// That name needs its own id: newer kernels refuse one id with two names.
func writeNVMe(l link) ([]string, []Part) {
	const firstPort, ports = 1000, 60000 // clear of the low numbers that people choose
	sum := l.digest("port")
	w := words{
		"nqn": "nqn.2025-01.local.ibwizard:" + l.label(), "family": pick(l.ipv6(), "ipv6", "ipv4"), "disk": l.uuid("disk"),
		"hostid": l.uuid("host"), "hostnqn": "nqn.2014-08.org.nvmexpress:uuid:" + l.uuid("host"),
		"port": fmt.Sprint(firstPort + binary.BigEndian.Uint16(sum[:])%ports),
	}
	return l.diskNotes(), []Part{nvmeTarget(l, w), nvmeHost(l, w)}
}

func (l link) uuid(purpose string) string {
	sum := l.digest(purpose)
	sum[6], sum[8] = sum[6]&0x0f|0x40, sum[8]&0x3f|0x80 // the version and the variant
	return fmt.Sprintf("%x-%x-%x-%x-%x", sum[:4], sum[4:6], sum[6:8], sum[8:10], sum[10:16])
}

func nvmeTarget(l link, w words) Part {
	s := l.script(false, text.T("offer the disk"), w)
	s.run(`
NQN={nqn}
HOST={hostnqn}
NVMET=/sys/kernel/config/nvmet
SUBSYSTEM=$NVMET/subsystems/$NQN PORT=$NVMET/ports/{port}`)
	s.stopUnless(`[ ! -e "$PORT/subsystems/$NQN" ]`, text.T("A disk is on offer already."), 1)
	s.chooseDisk("/srv/ibwizard-nvme.img")
	s.run(`
modprobe nvmet_rdma
mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
mkdir -p "$SUBSYSTEM/namespaces/1" "$NVMET/hosts/$HOST" "$PORT"
echo 0 >"$SUBSYSTEM/namespaces/1/enable"
printf %s "$(realpath "$DISK")" >"$SUBSYSTEM/namespaces/1/device_path"
echo {disk} >"$SUBSYSTEM/namespaces/1/device_uuid"
echo 1 >"$SUBSYSTEM/namespaces/1/enable"
[ -e "$SUBSYSTEM/allowed_hosts/$HOST" ] || ln -s "$NVMET/hosts/$HOST" "$SUBSYSTEM/allowed_hosts/"
echo rdma >"$PORT/addr_trtype"
echo {family} >"$PORT/addr_adrfam"
echo {near} >"$PORT/addr_traddr"
echo 4420 >"$PORT/addr_trsvcid"
ln -s "$SUBSYSTEM" "$PORT/subsystems/"`)
	s.takeBack(text.T("To withdraw it, once the far host has disconnected:"), `
unlink /sys/kernel/config/nvmet/ports/{port}/subsystems/{nqn}
echo 0 >/sys/kernel/config/nvmet/subsystems/{nqn}/namespaces/1/enable`)
	return s.part()
}

func nvmeHost(l link, w words) Part {
	s := l.script(true, text.T("connect to it"), w)
	s.install(tool{"nvme", "nvme-cli", "nvme-cli"})
	s.run(`
NQN={nqn}
ID={hostid}
modprobe nvme_rdma
grep -qsx "$NQN" /sys/class/nvme/*/subsysnqn ||
  nvme connect -t rdma -a {near} -s 4420 -n "$NQN" --hostnqn="nqn.2014-08.org.nvmexpress:uuid:$ID" --hostid="$ID"`)
	s.explain(text.F("The disk appears as %s.", "/dev/disk/by-id/nvme-uuid."+w["disk"]))
	s.explain(text.T("Proof: the state is live, and the transport is rdma."))
	s.run(`
CONTROLLER=$(dirname "$(grep -lx "$NQN" /sys/class/nvme/*/subsysnqn)")
grep -Hx live "$CONTROLLER/state"
grep -Hx rdma "$CONTROLLER/transport"`)
	s.takeBack(text.T("To disconnect, once it is unmounted:"), `nvme disconnect -n {nqn}`)
	return s.part()
}
