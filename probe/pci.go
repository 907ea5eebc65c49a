package probe

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

const (
	pciDevices     = "/sys/bus/pci/devices"
	mellanoxVendor = "0x15b3"
)

var pciAddress = regexp.MustCompile(`^[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]$`)

func (h *Host) readPCICards() (cards []*Card, complete bool) {
	addresses, err := h.List(pciDevices)
	// Hosts can have thousands of functions; what is read only here need not be remembered.
	once := h.Live()
	ours := Each(addresses, func(address string) bool {
		dir := path.Join(pciDevices, address)
		return pciAddress.MatchString(address) && once.Value(dir, "vendor") == mellanoxVendor && !once.Exists(path.Join(dir, "physfn"))
	})
	for i, address := range addresses {
		if !ours[i] {
			continue
		}
		function := h.readFunction(address)
		id, _ := strconv.ParseUint(h.Value(function.Dir(), "device"), 0, 16)
		model, recovery, known := ModelOf(uint16(id))
		if family := Family(strings.TrimSuffix(function.Driver, "_core")); !known && (family == Mlx4 || family == Mlx5) {
			model, known = unlistedModel(family), true
		}
		if !known {
			continue
		}
		if last := len(cards) - 1; last >= 0 && cards[last].hasFunctionAt(address, uint16(id), model) {
			cards[last].Functions = append(cards[last].Functions, function)
			continue
		}
		cards = append(cards, &Card{
			Host: h, PCI: address, Model: model, DeviceID: uint16(id), Recovery: recovery, Functions: []Function{function},
		})
	}
	return Each(cards, (*Card).readFunctions), err == nil
}

// hasFunctionAt compares the ids too: a virtual machine can be given different cards as functions of one slot.
func (c *Card) hasFunctionAt(address string, id uint16, model Model) bool {
	functionPerPort := !model.SharedFunction && !model.Virtual
	return functionPerPort && c.DeviceID == id && sameSlot(c.PCI, address)
}

func sameSlot(a, b string) bool { return a[:len(a)-1] == b[:len(b)-1] }

func (h *Host) readFunction(address string) Function {
	function := Function{PCI: address}
	driver, err := h.Link(path.Join(function.Dir(), "driver"))
	if function.Unbound = exec.Missing(err); err == nil {
		function.Driver = text.Clean(path.Base(driver))
	}
	devices, err := h.List(path.Join(function.Dir(), "infiniband"))
	if function.NoDevice = exec.Missing(err) || (err == nil && len(devices) == 0); len(devices) > 0 {
		function.Device = devices[0]
	}
	return function
}

func (c *Card) readFunctions() *Card {
	for _, function := range c.Functions {
		entries, _ := c.Host.List(function.Dir())
		for _, entry := range entries {
			if strings.HasPrefix(entry, "virtfn") {
				c.VirtualFunctions++
			}
		}
		switch {
		case function.PassedThrough() || c.Recovery:
		case function.Device != "":
			c.readDevice(path.Join(function.Dir(), "infiniband", function.Device), function.Device, function.PCI)
		case !c.Bonded():
			c.Ports = append(c.Ports, &Port{ID: PortID{c.Host.Name(), function.PCI, 1}, Card: c})
			if slices.Contains(entries, "mlx4_port2") {
				c.Ports = append(c.Ports, &Port{ID: PortID{c.Host.Name(), function.PCI, 2}, Card: c})
			}
		}
	}
	for _, port := range c.Ports {
		port.readNetdev()
	}
	return c
}

// Bonded cards have one RDMA device for both functions.
func (c *Card) Bonded() bool {
	return slices.ContainsFunc(c.Functions, func(f Function) bool { return strings.Contains(f.Device, "_bond_") })
}

// NUMANode is -1 where the card has no nearer memory.
func (c *Card) NUMANode() int {
	node, err := strconv.Atoi(c.Host.Value(c.Dir(), "numa_node"))
	if err != nil {
		return -1
	}
	return node
}

var cpuList = regexp.MustCompile(`^\d[\d,-]*$`)

// LocalCPUs lists the processors next to the card, as taskset takes them; empty if unknown.
func (c *Card) LocalCPUs() string { return cpuList.FindString(c.Host.Value(c.Dir(), "local_cpulist")) }

// DriverForID asks the running kernel's alias table whether any module serves the function.
func (h *Host) DriverForID(function Function) (has, known bool) {
	alias := h.Value(function.Dir(), "modalias")
	if !strings.HasPrefix(alias, "pci:") {
		return false, false
	}
	output := h.Query(exec.Run("modprobe", "-R", alias))
	return output.Failed() == nil && strings.Contains(output.Text, "mlx"), output.Err == nil
}
