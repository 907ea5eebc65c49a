package replay

import (
	"path"
	"slices"

	"ibwizard/exec"
	"ibwizard/exec/bundle"
)

const pciDevices = "/sys/bus/pci/devices"

// maxImpliedDevices is far more than a host has, and keeps a made-up bundle from growing.
const maxImpliedDevices = 2000

// impliedBySysfs adds the links that sysfs always has between a PCI function and the devices that it carries.
func impliedBySysfs(recorded []bundle.Reading) []bundle.Reading {
	var implied []bundle.Reading
	imply := func(kind exec.ReadKind, subject, target string) {
		request := exec.Request{Kind: kind, Subject: subject}
		implied = append(implied, bundle.Reading{Request: request, Response: exec.Response{Data: exec.Blob(target)}})
	}
	realPaths := map[string]string{}
	for _, reading := range recorded {
		function, target := reading.Request.Subject, string(reading.Response.Data)
		locatesFunction := reading.Request.Kind == exec.ReadRealPath && path.Dir(function) == pciDevices
		if locatesFunction && realPaths[function] == "" && target != "" {
			realPaths[function] = target
			imply(exec.ReadLink, function, target)
		}
	}
	seen := map[string]bool{}
	for _, reading := range recorded {
		dir := reading.Request.Subject
		function, class := path.Dir(dir), path.Base(dir)
		holdsDevices := path.Dir(function) == pciDevices && slices.Contains(deviceClasses, class)
		if reading.Request.Kind != exec.ReadDir || !holdsDevices {
			continue
		}
		for _, name := range reading.Response.Names {
			inClass, device := path.Join("/sys/class", class, name), path.Join(dir, name)
			if seen[inClass] || len(seen) == maxImpliedDevices {
				continue
			}
			seen[inClass] = true
			if real := realPaths[function]; real != "" {
				imply(exec.ReadRealPath, device, path.Join(real, class, name))
			}
			imply(exec.ReadLink, inClass, device)
			imply(exec.ReadLink, path.Join(device, "device"), function)
		}
	}
	return append(implied, impliedByNetwork(recorded)...)
}

var deviceClasses = []string{"infiniband", "infiniband_mad", "infiniband_verbs", "net"}

// impliedByNetwork lists /sys/class/net, which has an entry for every interface.
func impliedByNetwork(recorded []bundle.Reading) []bundle.Reading {
	i := slices.IndexFunc(recorded, func(reading bundle.Reading) bool { return reading.Response.Network != nil })
	if i < 0 {
		return nil
	}
	listing := bundle.Reading{Request: exec.Request{Kind: exec.ReadDir, Subject: "/sys/class/net"}}
	for _, link := range recorded[i].Response.Network.Links {
		listing.Response.Names = append(listing.Response.Names, link.Name)
	}
	slices.Sort(listing.Response.Names)
	return []bundle.Reading{listing}
}
