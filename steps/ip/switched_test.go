package ip_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/fixtures/switched"
	"ibwizard/steps/steptest"
)

// onManagedSwitch has two hosts and some strangers on a switch that runs the subnet manager.
func onManagedSwitch(strangers int) (here, peer *fixtures.Host, fabric *switched.Fabric) {
	here, peer = steptest.EquippedPair("ib", "ib")
	fabric = steptest.Near(here).ThroughSwitch()
	between := fabric.Nodes[0]
	between.Name, between.Managed, between.Ports[0].Manager = "core", true, &switched.Manager{}
	for range strangers {
		switched.Connect(between.Free(), fabric.AddAdapter("stranger").Ports[1])
	}
	return here, peer, fabric
}

func TestHostsOnASwitchGetOneSubnetAloneOrTogether(t *testing.T) {
	here, peer, _ := onManagedSwitch(2)
	steptest.On(t, here, peer).Run("ip", "address=auto").Exits(0).Leaves(here, "[10.78.0.1/16]").Leaves(peer, "[10.78.1.1/16]")
	steptest.On(t, here, peer).Run("ip", "address=auto").Exits(0).ChangesNothing()
	steptest.On(t, here, peer).Doctor().Blames()

	here, peer, _ = onManagedSwitch(2)
	steptest.On(t, here).Run("ip", "address=auto").Exits(0).Leaves(here, "[10.78.0.1/16]")
	peer.Label = ""
	steptest.On(t, peer).Run("ip", "address=auto").Exits(0).Leaves(peer, "[10.78.1.1/16]")
}

func TestGUIDsThatEndAlikeGiveDifferentAddresses(t *testing.T) {
	here, peer := steptest.EquippedPair("ib", "ib")
	peer.Cards[0].GUID = here.Cards[0].GUID + 0x10000
	steptest.Near(here).ThroughSwitch().Nodes[0].Ports[0].Manager = &switched.Manager{}
	steptest.On(t, here).Run("ip", "address=auto").Exits(0)
	peer.Label = ""
	o := steptest.On(t, peer).Run("ip", "address=auto").Exits(0)
	a, b := steptest.Near(here).Addresses[0], steptest.Near(peer).Addresses[0]
	o.Want(a != b && a.Masked() == b.Masked(), "two addresses of one subnet, not %s and %s", a, b)
}

func TestTheNextAddressIsTakenOnlyWhereNoStrangerCanHaveIt(t *testing.T) {
	here, peer, _ := onManagedSwitch(0)
	steptest.On(t, here, peer).Run("ip", "address=10.5.0.7/24").Exits(0).Leaves(peer, "[10.5.0.8/24]")

	here, peer, _ = onManagedSwitch(1)
	steptest.On(t, here, peer).Run("ip", "address=10.5.0.7/24").Exits(0).Leaves(here, "[10.5.0.7/24]").Leaves(peer, "[]")
	o := steptest.On(t, here, peer).Run("ip", "address=auto").ChangesNothing()
	o.Want(o.Err != nil, "a refusal").Says("any address in 10.5.0.0/24")
}

func TestAPeerOnASwitchKeepsItsAddress(t *testing.T) {
	here, peer, _ := onManagedSwitch(1)
	steptest.AddByHand(peer, "10.6.0.9/24")
	steptest.On(t, here, peer).Run("ip", "address=10.5.0.7/24").Leaves(peer, "[10.6.0.9/24]")
}

func TestAPartitionThatLeavesTheHostOutNamesTheManager(t *testing.T) {
	here, peer, fabric := onManagedSwitch(1)
	near, far := fabric.Nodes[1].Ports[1], fabric.Nodes[2].Ports[1]
	near.PKeys = []uint16{0x8002}
	steptest.On(t, here).Fix().Blames("pkey-not-member").Says("Have 0x0002c90300a10001 made a full member", `on "core"`).ChangesNothing()

	near.PKeys = []uint16{0x7fff}
	steptest.On(t, here).Fix().Blames("pkey-limited").Says(`on "core"`).ChangesNothing()
	steptest.On(t, here, peer).Doctor().Blames()

	far.PKeys = near.PKeys
	steptest.On(t, here, peer).Fix().Blames("pkey-not-member").Says("both limited members").ChangesNothing()
}
