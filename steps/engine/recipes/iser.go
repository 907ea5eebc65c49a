package recipes

import (
	"ibwizard/exec/text"
)

func iser() topic {
	return topic{name: "iser", title: text.T("A disk over iSCSI with RDMA (iSER)"), unready: kernelUser("ib_isert", "ib_iser"), write: writeISER}
}

// The far host logs in through an iface record with its own name, so that the target need not know the host's.
func writeISER(l link) ([]string, []Part) {
	iqn := "iqn.2025-01.local.ibwizard:" + l.label()
	w := words{"name": l.label(), "iqn": iqn, "initiator": iqn + "-initiator"}
	return l.diskNotes(), []Part{iserTarget(l, w), iserInitiator(l, w)}
}

func iserTarget(l link, w words) Part {
	s := l.script(false, text.T("offer the disk"), w)
	s.chooseDisk("/srv/ibwizard-iser.img", text.T("targetcli takes only ASCII in its path, and no spaces."))
	s.install(tool{"targetcli", "targetcli-fb", "targetcli"})
	s.run(`
TPG=/iscsi/{iqn}/tpg1
modprobe ib_isert
targetcli /backstores/fileio create name={name} file_or_dev="$DISK" write_back=false
targetcli /iscsi create {iqn}`)
	s.explain(text.T("targetcli adds a portal on every address, in one of two spellings."))
	s.run(`
for ANY in 0.0.0.0 ::0; do targetcli "$TPG/portals" delete "$ANY" 3260 >/dev/null 2>&1 || true; done
targetcli "$TPG/portals" create {near} 3260
targetcli "$TPG/portals/"{[near]}:3260 enable_iser true
targetcli "$TPG/luns" create /backstores/fileio/{name}
targetcli "$TPG/acls" create {initiator}`)
	s.takeBack(text.T("To withdraw it, once the far host has logged out:"), `
targetcli /iscsi delete {iqn}
targetcli /backstores/fileio delete {name}`)
	return s.part()
}

func iserInitiator(l link, w words) Part {
	s := l.script(true, text.T("log in to it"), w)
	s.install(tool{"iscsiadm", "open-iscsi", "iscsi-initiator-utils"})
	s.run(`
IQN={iqn}
modprobe ib_iser
systemctl start iscsid
iscsiadm -m iface -I {name} >/dev/null 2>&1 || iscsiadm -m iface -I {name} -o new
iscsiadm -m iface -I {name} -o update -n iface.transport_name -v iser
iscsiadm -m iface -I {name} -o update -n iface.initiatorname -v {initiator}
iscsiadm -m node -T "$IQN" -p {[near]}:3260,1 -I {name} -o new
iscsiadm -m node -T "$IQN" -o update -n node.startup -v manual
iscsiadm -m node -T "$IQN" --login`)
	s.explain(text.T("Proof: this prints the session only if it uses iSER."))
	s.run(`iscsiadm -m session | grep "^iser:.*$IQN"`)
	s.takeBack(text.T("To log out, once it is unmounted:"), `
iscsiadm -m node -T {iqn} --logout
iscsiadm -m node -T {iqn} -o delete`)
	return s.part()
}
