package linktype_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/steps/steptest"
)

const (
	infinibandPort = steptest.FirstCard + "/infiniband/ibp17s0/ports/1/"
	rocePort       = steptest.FirstCard + "/infiniband/rocep17s0/ports/1/"
	zeroGID        = "0000:0000:0000:0000:0000:0000:0000:0000\n"
)

// bonded puts the first port into bond0 with another interface, and writes what the bond says of that one.
func bonded(mode, other string, files map[string]string) *fixtures.Host {
	h := steptest.Ethernet()
	h.Files[steptest.FirstCard+"/net/enp17s0/master"] = fixtures.File{Target: "/sys/class/net/bond0"}
	h.Write("/sys/class/net/bond0/bonding/slaves", "enp17s0 "+other+"\n")
	h.Write("/sys/class/net/bond0/bonding/mode", mode+"\n")
	h.Write("/sys/class/net/bond0/bonding/ad_aggregator", "1\n")
	for name, value := range files {
		h.Write("/sys/class/net/"+other+"/bonding_slave/"+name, value+"\n")
	}
	return h
}

func TestBondNamesTheMemberThatItHasLost(t *testing.T) {
	status := func(mode string, files map[string]string) steptest.Outcome {
		return steptest.On(t, bonded(mode, "ens1f1", files)).Status()
	}
	status("802.3ad 4", map[string]string{"mii_status": "down"}).Exits(0).Blames("bond-member-down").Says("ens1f1 is down", "bond0")
	status("802.3ad 4", map[string]string{"mii_status": "up", "ad_aggregator_id": "2"}).Blames("bond-member-down").Says("LACP")
	status("802.3ad 4", map[string]string{"mii_status": "up", "ad_aggregator_id": "1"}).Blames()
	status("active-backup 1", map[string]string{"mii_status": "up", "state": "backup"}).Blames()
}

func TestFullCountersOfEveryWidthAreRemarked(t *testing.T) {
	steptest.Each(t, map[string][2]string{
		"4 bits": {"excessive_buffer_overrun_errors", "15"}, "8 bits": {"link_downed", "255"}, "16 bits": {"port_rcv_errors", "65535"},
	}, func(t *testing.T, c [2]string) {
		h := fixtures.Healthy()
		h.Write(infinibandPort+"counters/"+c[0], c[1]+"\n")
		steptest.On(t, h).Status().Blames().Says("the counter "+c[0], "ceiling", "perfquery -R -C ibp17s0 -P 1").
			Want(h.Elapsed() == 0, "no second look at a counter that cannot rise")
	})
}

func TestOldDropsCostStatusNoTime(t *testing.T) {
	h := fixtures.Healthy()
	h.Write(infinibandPort+"counters/port_xmit_discards", "255\n")
	steptest.On(t, h).Status().Blames().NeverSays("ceiling").Want(h.Elapsed() == 0, "no second look")
	steptest.On(t, h).Doctor().Blames()
}

func TestRisingDropsAreAWarning(t *testing.T) {
	h := fixtures.Healthy()
	steptest.Near(h).ErrorsPerSecond = 5
	h.Files[infinibandPort+"counters/port_rcv_constraint_errors"] = fixtures.File{Target: infinibandPort + "counters/symbol_error"}
	steptest.On(t, h).Doctor().Says("warning packets-dropped", "port_rcv_constraint_errors rose", "partitions.conf")
}

func TestRetransmissionsAreRemarkedOnRoCE(t *testing.T) {
	h := steptest.Modern(steptest.Ethernet())
	h.Write(rocePort+"hw_counters/local_ack_timeout_err", "0\n")
	steptest.On(t, h).Status().NeverSays("roce-retransmits")
	h.Write(rocePort+"hw_counters/local_ack_timeout_err", "2700\n")
	steptest.On(t, h).Status().Blames().Says("info roce-retransmits", "flow control", "local_ack_timeout_err is 2700")
}

func TestGIDTableNeedsOneEntry(t *testing.T) {
	h := steptest.Ethernet()
	h.Write(rocePort+"gids/0", zeroGID)
	h.Write(rocePort+"gids/1", zeroGID)
	steptest.On(t, h).Status().Blames("gid-table-empty")
	h.Write(rocePort+"gids/130", "0000:0000:0000:0000:0000:ffff:0a09:0001\n")
	steptest.On(t, h).Status().Blames()
}

func TestSpareMemberOfABondNeedsNoGID(t *testing.T) {
	h := bonded("active-backup 1", "ens1f1", nil)
	h.Write(steptest.FirstCard+"/net/enp17s0/bonding_slave/state", "backup\n")
	h.Write(rocePort+"gids/0", zeroGID)
	h.Write(rocePort+"gids/1", zeroGID)
	steptest.On(t, h).Status().Blames()
}

func TestMemberThatWasSetDownIsBroughtUp(t *testing.T) {
	h := bonded("802.3ad 4", "enp17s0d1", nil)
	h.Write(steptest.FirstCard+"/net/enp17s0d1/operstate", "down\n")
	member := h.Cards[0].Ports[1]
	steptest.On(t, h).Fix().Want(member.Up, "the member up")
	steptest.On(t, h).Undo("linktype").Want(!member.Up, "the member down again")
}
