package bandwidth_test

import (
	"strings"
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

func TestOneMessageMeansWhatItsContextSays(t *testing.T) {
	const (
		rtr     = "Failed to modify QP 218 to RTR\n Unable to Connect the HCA's through the link\n"
		retries = " Completion with error at client\n Failed status 12: wr_id 0 syndrom 0x81\n"
		differ  = "Failed to negotiate parameters\n"
	)
	type hosts = []*fixtures.Host
	infiniband := func(*testing.T) hosts { return hosts{fixtures.Healthy()} }
	roce := func(*testing.T) hosts { return hosts{steptest.Ethernet()} }
	pair := func(t *testing.T) hosts {
		here, peer := steptest.AddressedPair(t, "eth")
		return hosts{here, peer}
	}
	unaddressed := func(*testing.T) hosts {
		here, peer := steptest.EquippedPair("eth", "eth")
		return hosts{here, peer}
	}
	twins := func(t *testing.T) hosts {
		both := pair(t)
		both[0].IP("address add 10.9.0.3/24 dev enp17s0d1")
		return both
	}
	type failure struct {
		hosts         func(*testing.T) hosts
		printed, says string
	}
	steptest.Each(t, map[string]failure{
		"RTR on InfiniBand":       {infiniband, rtr, "`ib_write_bw -x 0 -d ibp98s0 -i 1"},
		"RTR within one host":     {roce, rtr, "two ports of this host"},
		"RTR without addresses":   {unaddressed, rtr, "no RoCE address in common"},
		"RTR with addresses":      {pair, rtr, "hardware address of 10.9.0.2"},
		"timeout on RoCE":         {pair, retries, "UDP port 4791"},
		"timeout with twin ports": {twins, retries, "enp17s0 and enp17s0d1 on this host are in one subnet"},
		"negotiation, one host":   {infiniband, differ, "one program"},
		"negotiation, two hosts":  {pair, differ, "perftest versions differ"},
		"query on ConnectX-3":     {infiniband, "Failed to query device capabilities\n" + differ, "the link is not at fault"},
	}, func(t *testing.T, f failure) {
		hosts := f.hosts(t)
		hosts[0].Reply(client, 1, f.printed)
		steptest.On(t, hosts...).Run("bandwidth").Exits(1).Blames("test-failed").Says(f.says)
	})
}

func TestRetransmissionsDuringATestAreItsVerdict(t *testing.T) {
	const port = steptest.FirstCard + "/infiniband/rocep17s0/ports/1/"
	h := steptest.Modern(steptest.Ethernet())
	h.Write(steptest.FirstCard+"/net/enp17s0/speed", "100000\n")
	h.Write("/sys/devices/pci0000:61/0000:61:00.0/0000:62:00.0/net/enp98s0/speed", "100000\n")
	h.Write(port+"hw_counters/packet_seq_err", "7\n")
	steptest.On(t, h).Run("bandwidth").Blames("bandwidth-low").Says("governor").NeverSays("flow control")

	h.Files[port+"hw_counters/packet_seq_err"] = fixtures.File{Target: port + "counters/port_xmit_data"}
	o := steptest.On(t, h).Run("bandwidth").Blames("bandwidth-low").Says("had to retransmit", "packet_seq_err +")
	o.Want(strings.Contains(o.Measurements()[0].Verdict, "flow control"), "the loss in the verdict")
	steptest.On(t, h).Status().Says("had to retransmit")
}

func TestFailedPingNamesTheRoute(t *testing.T) {
	here, peer := steptest.AddressedPair(t, "ib")
	here.Reply("^ping -c 5", 1, "5 packets transmitted, 0 received, 100% packet loss, time 4000ms\n")
	steptest.On(t, here, peer).Run("bandwidth", "test=ping").Exits(1).Blames("test-failed").NeverSays("ibp98s0d1")
	peer.IP("link set dev ibp98s0d1 up", "route add 10.9.0.1/32 dev ibp98s0d1")
	steptest.On(t, here, peer).Run("bandwidth", "test=ping").Exits(1).Blames("test-failed").Says("10.9.0.1", "ibp98s0d1")
}
