package ip

import "ibwizard/steps"

var (
	notPersistent = &steps.Kind{
		Code: "ip-not-persistent", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungAddress,
		Symptom: "The address is gone after a reboot, or vanishes now and then.",
		Cause:   "It was set with `ip`, and no network manager knows of it.",
		ByHand:  "Put it into the files of the manager that owns the interface.",
	}
	fileNotRead = &steps.Kind{
		Code: "ip-file-not-read", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungAddress,
		Symptom: "The address that ibwizard set is gone after a reboot, though its file is there.",
		Cause:   "ifupdown reads that file only through a `source` line in /etc/network/interfaces, and there is none for it.",
		ByHand:  "Add `source /etc/network/interfaces.d/*` to /etc/network/interfaces.",
	}
	differsAtBoot = &steps.Kind{
		Code: "ip-differs-at-boot", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungAddress,
		HiddenBy: []string{"mtu-mismatch"},
		Symptom:  "After a reboot the address is there, but the MTU, the IPoIB mode or a route is not.",
		Cause:    "The setting was made by hand, another line of the configuration beats it, or ifup stops at a line that fails.",
		ByHand:   "Keep all of the interface's settings in one place, with the mode before the MTU.",
	}
	leftBehind = &steps.Kind{
		Code: "ip-left-behind", Severity: steps.Warning, Status: steps.Todo, Rung: steps.RungAddress,
		Symptom: "The address is gone since the port changed between InfiniBand and Ethernet.",
		Cause:   "Each mode has an interface with a name of its own, and the address is set up for the other one.",
		ByHand:  "Change the interface's name in the network manager's files.",
	}
	subnetOverlap = &steps.Kind{
		Code: "ip-subnet-overlap", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungAddress,
		Symptom: "Traffic leaves by the wrong interface, or never reaches the cable.",
		Cause:   "With two interfaces in one subnet, the first route carries everything.",
		ByHand:  "Give each interface a subnet of its own.",
	}
	notMember = &steps.Kind{
		Code: "pkey-not-member", Severity: steps.Error, Status: steps.Blocked, Rung: steps.RungAddress,
		HiddenBy: []string{"sm-partition"},
		Symptom:  "The port is Active, and its IPoIB interface has no carrier or reaches nobody.",
		Cause:    "The subnet manager has not put the port in the interface's partition, or has made both ends limited members.",
		ByHand:   "In its partitions.conf, write `Default=0x7fff,ipoib : ALL=full ;` and the like for the P_Key, and send opensm SIGHUP.",
	}
	onlyLimited = &steps.Kind{
		Code: "pkey-limited", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungAddress,
		HiddenBy: []string{"sm-partition", "pkey-not-member"},
		Symptom:  "The port is Active on a switch, and reaches few of the other hosts, or none.",
		Cause:    "No partition has the port as a full member, and two limited members cannot talk.",
		ByHand:   "Unless that is meant, add the port's GUID with `=full` to a partition of the subnet manager.",
	}
	ipoibDown = &steps.Kind{
		Code: "ipoib-down", Severity: steps.Error, Status: steps.Todo, Rung: steps.RungAddress,
		Symptom: "The port is Active and its interface has an address, but nothing answers.",
		Cause:   "The interface is down.",
		ByHand:  "Bring it up with `ip link set`.",
	}
	bridged = &steps.Kind{
		Code: "ipoib-bridged", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungAddress,
		Symptom: "A bridge comes up without its InfiniBand interface, and its guests reach nobody.",
		Cause:   "IPoIB has no Ethernet layer, so the kernel refuses it as a bridge port.",
		ByHand:  "Route instead of bridging, or switch both ends to Ethernet: `ibwizard run linktype --link-type eth`.",
	}
	mtuCapped = &steps.Kind{
		Code: "mtu-capped", Severity: steps.Info, Status: steps.OK, Rung: steps.RungAddress,
		Symptom: "A larger MTU is accepted, and the interface stays at 2044.",
		Cause:   "In datagram mode, the subnet manager's broadcast group sets the MTU.",
		ByHand:  "Add `mtu=5` to the Default partition in the subnet manager's partitions.conf for 4092, or use connected mode.",
	}
	mtuMismatch = &steps.Kind{
		Code: "mtu-mismatch", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungAddress,
		Symptom: "Small packets pass, and large ones are lost or slow.",
		Cause:   "The two ends of the cable have different MTUs or IPoIB modes.",
		ByHand:  "Give both ends the same IPoIB mode and the same MTU.",
	}
	subnetMismatch = &steps.Kind{
		Code: "subnet-mismatch", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungAddress,
		Symptom: "Both ends have a link and an address, and ping fails.",
		Cause:   "Their addresses are in different subnets or are the same, or only one end has one.",
		ByHand:  "Give them two addresses of one subnet.",
	}
)
