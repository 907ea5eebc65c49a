package share

import "ibwizard/steps"

var (
	notProved = &steps.Kind{
		Code: "share-not-rdma", Severity: steps.Error, Status: steps.Failed, Rung: steps.RungTraffic,
		Symptom: "The folder is mounted, and its data does not cross the link by RDMA.",
		Cause:   "The kernel has taken another connection or another port to the server.",
		ByHand:  "Unmount the other NFS mounts of that server, check `ip route get` for its address, and mount again.",
	}
	notLasting = &steps.Kind{
		Code: "share-not-lasting", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungTraffic, Aside: true,
		Symptom: "The share works now, and is gone after a reboot.",
		Cause:   "The link's address or its subnet manager is not set up for the next boot.",
		ByHand:  "`ibwizard apply` makes both last.",
	}
	nfsOverTCP = &steps.Kind{
		Code: "nfs-over-tcp", Severity: steps.Info, Status: steps.OK, Rung: steps.RungTraffic, Aside: true,
		Symptom: "An NFS mount is slower than the link, and keeps a processor busy.",
		Cause:   "NFS uses TCP unless it is told otherwise, on any card.",
		ByHand:  "Let the server listen for RDMA, and mount its address on this link with `proto=rdma,port=20049`. `ibwizard use nfs` has the lines.",
	}
	nvmeOverTCP = &steps.Kind{
		Code: "nvme-over-tcp", Severity: steps.Info, Status: steps.OK, Rung: steps.RungTraffic, Aside: true,
		Symptom: "A remote NVMe disk is slower than the link, and keeps a processor busy.",
		Cause:   "It was connected with the TCP transport.",
		ByHand:  "Give the target a port of type rdma, and connect with `-t rdma`. `ibwizard use nvme` has the lines.",
	}
	nfsWithoutRDMA = &steps.Kind{
		Code: "nfs-rdma-unavailable", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungTraffic,
		Symptom: "An NFS mount that asks for RDMA fails, hangs, or runs over TCP.",
		Cause:   "RDMA needs the rpcrdma module, a server that listens for it, and the server's address on an Active RDMA port.",
		ByHand:  "Mend the cause that is named, and mount again.",
	}
	nvmeWithoutRDMA = &steps.Kind{
		Code: "nvme-rdma-unavailable", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungTraffic,
		Symptom: "An NVMe controller that asks for RDMA stays in connecting.",
		Cause:   "RDMA needs a target that listens for it, at an address on an Active RDMA port. The target's set-up does not outlast its reboot.",
		ByHand:  "Mend the cause that is named. The controller then connects by itself, unless it has given up.",
	}
)
