package steps

import "ibwizard/exec"

// The names of the options that belong to no step.
const (
	OptionPort       = "port"
	OptionPeer       = "peer"
	OptionReboot     = "reboot"
	OptionDisconnect = "allow-disconnect"
	OptionCutCluster = "allow-cluster-cut"
	OptionReset      = "restart-driver"
	OptionPackageDir = "package-dir"
)

// The options that belong to no step.
var (
	NamedPorts = Word(Option{
		Name: OptionPort, Argument: "PORT", Repeats: true,
		Help: "work on this port: 11:00.0/1, mlx4_0:1, an interface, or a whole card (default: those with a link)",
	})
	Peer = Word(Option{
		Name: OptionPeer, Argument: "[USER@]HOST", Help: "the host at the other end of the cable, reached with ssh",
		Parse: func(target string) (string, error) { return target, exec.CheckTarget(target) },
	})
	PackageDir = Word(Option{
		Name: OptionPackageDir, Argument: "DIR", Path: true, Help: "install packages from this folder, with no network",
	})
	MayReboot  = Switch(Consent(OptionReboot, "reboot if a change waits for it"))
	MayRestart = Switch(Consent(OptionReset,
		"restart the card or its driver (mlxfwreset, openibd) where that saves a reboot; its links drop"))
	MayDisconnect = Switch(Consent(OptionDisconnect,
		"make a change that may cut a connection into a host, or its default route; it reverts unless kept within a minute"))
	MayCutCluster = Switch(Consent(OptionCutCluster,
		"make a change that may cut a corosync link; a node with HA services may then reboot itself"))
)
