package local

import (
	"fmt"
	"os"
	"strings"

	"github.com/vishvananda/netlink"
	"github.com/vishvananda/netlink/nl"
	"golang.org/x/sys/unix"

	"ibwizard/exec"
)

// From the kernel's rdma_netlink.h. The netlink library lists devices, and not their resources.
const (
	getQueuePairs  = 10
	getConnections = 11

	queuePairTable  = 19
	connectionTable = 30
	resourceState   = 27
	resourcePID     = 28
	resourceModule  = 29

	// listening is RDMA_CM_LISTEN.
	listening = 8
)

func readRDMAResources() ([]exec.RDMAResource, error) {
	devices, err := netlink.RdmaLinkList()
	if err != nil {
		return nil, err
	}
	var resources []exec.RDMAResource
	seen := map[exec.RDMAResource]bool{}
	for _, device := range devices {
		for _, command := range []int{getQueuePairs, getConnections} {
			request := nl.NewNetlinkRequest(nl.RDMA_NL_NLDEV<<nl.RDMA_NL_GET_CLIENT_SHIFT|command, unix.NLM_F_ACK|unix.NLM_F_DUMP)
			request.AddData(nl.NewRtAttr(nl.RDMA_NLDEV_ATTR_DEV_INDEX, nl.Uint32Attr(device.Attrs.Index)))
			messages, _ := request.Execute(unix.NETLINK_RDMA, 0) // a device may have gone since
			for _, message := range messages {
				for _, resource := range parseResources(device.Attrs.Name, message) {
					if !seen[resource] {
						seen[resource] = true
						resources = append(resources, withProgram(resource))
					}
				}
			}
		}
	}
	return resources, nil
}

func parseResources(device string, message []byte) []exec.RDMAResource {
	var resources []exec.RDMAResource
	tables, _ := nl.ParseRouteAttr(message)
	for _, table := range tables {
		kind := table.Attr.Type & nl.NLA_TYPE_MASK
		if kind != queuePairTable && kind != connectionTable {
			continue
		}
		entries, _ := nl.ParseRouteAttr(table.Value)
		for _, entry := range entries {
			resource := parseResource(entry.Value, kind == connectionTable)
			resource.Device = device
			resources = append(resources, resource)
		}
	}
	return resources
}

func parseResource(entry []byte, isConnection bool) (resource exec.RDMAResource) {
	fields, _ := nl.ParseRouteAttr(entry)
	for _, field := range fields {
		switch field.Attr.Type {
		case nl.RDMA_NLDEV_ATTR_PORT_INDEX:
			resource.Port = int(nl.NativeEndian().Uint32(field.Value))
		case resourcePID:
			resource.PID = int(nl.NativeEndian().Uint32(field.Value))
		case resourceModule:
			resource.Name = unix.ByteSliceToString(field.Value)
		case resourceState:
			resource.Listening = isConnection && field.Value[0] == listening
		}
	}
	return resource
}

func withProgram(resource exec.RDMAResource) exec.RDMAResource {
	if resource.PID != 0 {
		name, _ := os.ReadFile(fmt.Sprintf("/proc/%d/comm", resource.PID)) // it may have ended
		resource.Name = strings.TrimSpace(string(name))
	}
	return resource
}
