package bandwidth

import "ibwizard/steps"

var (
	memlockLow = &steps.Kind{
		Code: "memlock-low", Severity: steps.Error, Status: steps.Failed, Rung: steps.RungTraffic,
		Symptom: "The test ends with \"Couldn't allocate MR\".",
		Cause:   "RDMA pins its buffers in memory, and this session may lock too little.",
		ByHand:  "Run it as root, or raise the limit (`ibwizard run tune`) and log in again.",
	}
	portBlocked = &steps.Kind{
		Code: "test-port-blocked", Severity: steps.Error, Status: steps.Failed, Rung: steps.RungTraffic,
		Symptom: "The client hangs in silence, or cannot connect, while the server listens.",
		Cause:   "The two ends first meet over TCP, and a firewall drops that port.",
		ByHand:  "Open the port on the server's host, or choose one that is open with --tcp-port.",
	}
	portLeftOpen = &steps.Kind{
		Code: "test-port-left-open", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungTraffic,
		Symptom: "After a test, the firewall still lets the far end reach the test's port.",
		Cause:   "The firewall's tool failed to remove the rule. It is not stored, so a reboot ends it.",
		ByHand:  "Run the command that the finding gives.",
	}
	low = &steps.Kind{
		Code: "bandwidth-low", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungTraffic,
		Symptom: "The result is under 90% of what the link and the slots allow.",
		Cause:   "Something else limits it: a slow cable between switches, a busy or slowed processor, far memory, or other traffic.",
		ByHand:  "Run `ibwizard run tune`, and measure again on idle hosts, with --queue-pairs 4.",
	}
	linkLost = &steps.Kind{
		Code: "test-link-lost", Severity: steps.Error, Status: steps.Failed, Rung: steps.RungTraffic,
		Symptom: "The test ends with a completion error, or never ends.",
		Cause:   "The link dropped while it ran.",
		ByHand:  "Reseat the cable; if it happens under load only, see that the modules do not overheat.",
	}
	errorsRose = &steps.Kind{
		Code: "test-errors-rose", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungTraffic,
		Symptom: "A port's error counters rose during the test.",
		Cause:   "The cable or a module corrupts packets under load.",
		ByHand:  "Reseat the cable, then swap it.",
	}
	offCable = &steps.Kind{
		Code: "test-off-cable", Severity: steps.Error, Status: steps.Failed, Rung: steps.RungTraffic,
		Symptom: "The tool prints a result, and the port's counters did not move.",
		Cause:   "The traffic took another way, so the figure says nothing about this link.",
		ByHand:  "Look in `ip route` for another interface whose subnet holds the far address.",
	}
	testFailed = &steps.Kind{
		Code: "test-failed", Severity: steps.Error, Status: steps.Failed, Rung: steps.RungTraffic,
		Symptom: "The tool gives no result.",
		Cause:   "The finding names it where the tool's words are known: no path between the ports, a wrong GID, or ends that differ.",
		ByHand:  "Run `ibwizard doctor`, with --peer for two hosts. The log has both ends' output.",
	}
)
