package opensm_test

import (
	"testing"

	"ibwizard/fixtures"
	"ibwizard/fixtures/switched"
	"ibwizard/steps/steptest"
)

// cluster has 648 hosts on 54 switches. Two of them are the simulated ones, and nobody runs a subnet manager.
func cluster() (here, peer *fixtures.Host, fabric *switched.Fabric, own *switched.Port) {
	here, peer = steptest.EquippedPair("ib", "ib")
	fabric = switched.FatTree(18, 36, 18)
	near, far := fabric.Node("leaf1").Ports[1], fabric.Node("leaf36").Ports[1]
	near.Pull()
	far.Pull()
	steptest.Near(peer).PlugInto(fabric, far)
	return here, peer, fabric, steptest.Near(here).PlugInto(fabric, near)
}

func manageFromSwitch(fabric *switched.Fabric) {
	spine := fabric.Node("spine18")
	spine.Managed, spine.Ports[0].Manager = true, &switched.Manager{Priority: 14}
}

func TestALargeFabricWithoutAManagerGetsOpenSM(t *testing.T) {
	t.Parallel()
	here, peer, fabric, _ := cluster()
	fabric.Node("leaf1").Managed = true
	steptest.On(t, here).Doctor().Blames("sm-stopped").Says("any of the 54 switches", "its own subnet manager is off")
	steptest.On(t, here, peer).Run("opensm").Exits(0).Want(steptest.Near(peer).Active() && len(peer.Ran) == 0, "one opensm for both")
}

func TestAManagedSwitchGetsNoRival(t *testing.T) {
	t.Parallel()
	here, _, fabric, _ := cluster()
	manageFromSwitch(fabric)
	steptest.On(t, here).Run("opensm").Exits(0).ChangesNothing()
	steptest.On(t, here).Fix().Blames().Says(`the managed switch "spine18"`).ChangesNothing()
}

func TestAManagerThatPassesThePortOverIsNamed(t *testing.T) {
	t.Parallel()
	here, _, fabric, own := cluster()
	manageFromSwitch(fabric)
	own.Shunned = true
	steptest.On(t, here).Fix().Blames("sm-not-reaching").
		Says(`on "spine18"`, "has not brought 11:00.0/1 up", "Look for 0x0002c90300a10001").ChangesNothing()
}

func TestThePeersOpenSMIsNotRestartedForOnePortOfAFabric(t *testing.T) {
	t.Parallel()
	here, peer := steptest.EquippedPair("ib", "ib")
	steptest.Near(here).ThroughSwitch().Nodes[0].Ports[1].Shunned = true
	steptest.On(t, here, peer).Run("opensm", "sm-on=peer", "port=peer:62:00.0/1")
	steptest.On(t, here, peer).Fix().Blames("sm-not-reaching").Says("has not brought 11:00.0/1 up").ChangesNothing()
}

func TestAStandbyAloneIsNamed(t *testing.T) {
	t.Parallel()
	here, _, fabric, _ := cluster()
	fabric.Node("node600 HCA-1").Ports[1].Manager = &switched.Manager{Standby: true}
	steptest.On(t, here).Fix().Blames("sm-not-reaching").Says(`on "node600 HCA-1"`, "is no master").ChangesNothing()
	fabric.Sweep()
	steptest.On(t, here).Fix().Blames("sm-standby-only").Says(`on "node600 HCA-1"`).ChangesNothing()
}

func TestASilentNodeMayBeTheManager(t *testing.T) {
	t.Parallel()
	here, _, fabric, _ := cluster()
	fabric.Node("node600 HCA-1").Silent = true
	steptest.On(t, here).Doctor().Blames("sm-stopped").Says("1 node does not answer")
	steptest.On(t, here).Run("opensm").Refuses("second-sm")
}
