// Package partitions holds an opensm's partitions.conf against what the ports need of it.
// It names the line that keeps a port out of its partition or its IPoIB group, and plans the edit.
package partitions

import (
	"strings"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

// File is the one that a running opensm really uses. It need not exist.
type File struct {
	probe.Partitions
	Path string
	// Manager is the port that opensm runs on.
	Manager *probe.Port
	Process probe.OpenSM

	content, log string
}

// Of finds the file of the opensm on a port. It reports false for no port, no opensm, or a file that cannot be read.
func Of(manager *probe.Port) (File, bool) {
	if manager == nil {
		return File{}, false
	}
	service := services.SubnetManager(manager.Host())
	process := service.ProcessOn(manager)
	setup := service.Running(process)
	if process.PID == 0 || !strings.HasPrefix(setup.Partitions, "/") {
		return File{}, false
	}
	content, err := manager.Host().Text(setup.Partitions)
	file := File{Path: setup.Partitions, Manager: manager, Process: process, log: setup.LogFile}
	return file.with(content), err == nil || exec.Missing(err)
}

func (f File) with(content string) File {
	f.content, f.Partitions = content, probe.ParsePartitions(f.Path, content)
	return f
}

// Edited reports a file that has changed since opensm started. opensm keeps a group that it has made once.
func (f File) Edited() bool {
	_, changed := services.ChangedSince(f.Manager.Host(), f.Process, f.Path)
	return changed
}

// Need is a port that has to work in a partition.
type Need struct {
	Port *probe.Port
	probe.IPoIB
	// Far is the port that it has to talk to; 0 where that is not known.
	Far probe.GUID
}

// FarPort is the port on the map that has to share a partition with a port: across its cable, or behind its switch.
func FarPort(env steps.Env, port *probe.Port) *probe.Port {
	if across := env.Map.Across(port); across != nil {
		return across
	}
	return env.Map.Opposite(port)
}

// NeedOf is a port's need of one partition.
func NeedOf(env steps.Env, port *probe.Port, name string, key uint16) Need {
	need := Need{Port: port, IPoIB: probe.IPoIB{Name: name, Key: key & probe.DefaultPartition}}
	if across := FarPort(env, port); across != nil {
		need.Far = across.GUID
	} else if far := port.FarEnd(); !far.Switch {
		need.Far = far.PortGUID
	}
	return need
}

// Needs lists those of the ports' interfaces. One that is down counts too, since rdma_cm needs its group as well.
func Needs(env steps.Env, ports []*probe.Port) []Need {
	var needs []Need
	for _, port := range ports {
		for _, each := range port.IPoIBs() {
			needs = append(needs, NeedOf(env, port, each.Name, each.Key))
		}
	}
	return needs
}
