package probe

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// Function is one PCI function of a card.
type Function struct {
	PCI    string
	Driver string
	// Unbound is true only where the host is known to have no driver on it.
	Unbound bool
	// Device is the RDMA device that programs use. NoDevice is true only where there is known to be none.
	Device   string
	NoDevice bool
	// Absorbed is true where another function's RDMA device stands for this one too, as in a bond.
	Absorbed bool
	// management is a further RDMA device that takes the subnet's packets, as on XDR links.
	management string
	// systemGUID is the same for all functions of a card. Either GUID is 0 where it says nothing.
	nodeGUID, systemGUID GUID
}

// Dir is the function's folder in sysfs.
func (f Function) Dir() string { return path.Join(pciDevices, f.PCI) }

func (f Function) deviceDir(device string) string { return path.Join(f.Dir(), "infiniband", device) }

// number is the last digit of the address.
func (f Function) number() int { return int(f.PCI[len(f.PCI)-1] - '0') }

// PassedThrough reports a function that is reserved for a virtual machine.
func (f Function) PassedThrough() bool {
	return strings.Contains(f.Driver, "vfio") || slices.Contains([]string{"pci-stub", "pciback"}, f.Driver)
}

func (h *Host) readFunction(address string) Function {
	function := Function{PCI: address}
	driver, err := h.Link(path.Join(function.Dir(), "driver"))
	if function.Unbound = exec.Missing(err); err == nil {
		function.Driver = text.Clean(path.Base(driver))
	}
	devices, err := h.List(path.Join(function.Dir(), "infiniband"))
	if function.NoDevice = exec.Missing(err) || (err == nil && len(devices) == 0); len(devices) == 0 {
		return function
	}
	function.Device = devices[0]
	if len(devices) > 1 {
		function.Device, function.management = h.chooseDevices(function, devices)
	}
	function.nodeGUID = h.identity(function.deviceDir(function.Device), "node_guid")
	function.systemGUID = h.identity(function.deviceDir(function.Device), "sys_image_guid")
	return function
}

func (h *Host) identity(device, attribute string) GUID {
	if guid := ParseGUID(h.Value(device, attribute)); !guid.Blank() {
		return guid
	}
	return 0
}

// chooseDevices tells a function's own RDMA device from the others, whose names may be anything.
// Soft RoCE has no hca_type, a representor no GUID, and a management device no verbs, but a port for each plane.
func (h *Host) chooseDevices(function Function, devices []string) (own, management string) {
	owners := func(nodes string) (names []string) {
		for _, node := range h.Glob(path.Join(function.Dir(), nodes)) {
			names = append(names, h.Value(node, "ibdev"))
		}
		return names
	}
	withVerbs, withManager := owners("infiniband_verbs/uverbs*"), owners("infiniband_mad/issm*")
	doubts := func(device string) []int {
		dir := function.deviceDir(device)
		ports, _ := h.List(path.Join(dir, "ports"))
		return []int{
			count(h.Value(dir, "hca_type") == ""), count(h.identity(dir, "node_guid") == 0), count(!slices.Contains(withVerbs, device)),
			len(ports), count(slices.Contains(withManager, device)),
		}
	}
	own = slices.MinFunc(devices, func(a, b string) int { return cmp.Or(slices.Compare(doubts(a), doubts(b)), cmp.Compare(a, b)) })
	if len(withManager) > 0 && !slices.Contains(withManager, own) {
		management = withManager[0]
	}
	return own, management
}

func count(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

// netdevs lists the function's interfaces, children and representors too.
func (h *Host) netdevs(function Function) []string {
	names, _ := h.List(path.Join(function.Dir(), "net"))
	return names
}

// NUMANode is that of the card's first function, and -1 where it has no nearer memory.
func (c *Card) NUMANode() int { return c.Host.numaNode(c.Dir()) }

// NUMANode can differ between twins, which is what Socket Direct is for.
func (p *Port) NUMANode() int { return p.Host().numaNode(p.Function().Dir()) }

func (h *Host) numaNode(function string) int {
	node, err := strconv.Atoi(h.Value(function, "numa_node"))
	if err != nil {
		return -1
	}
	return node
}

var cpuList = regexp.MustCompile(`^\d[\d,-]*$`)

// LocalCPUs lists the processors next to the card, as taskset takes them; empty if unknown.
func (c *Card) LocalCPUs() string { return cpuList.FindString(c.Host.Value(c.Dir(), "local_cpulist")) }

// LocalCPUs lists the processors next to the port's own function.
func (p *Port) LocalCPUs() string {
	return cpuList.FindString(p.Host().Value(p.Function().Dir(), "local_cpulist"))
}

// DriverForID asks the running kernel's alias table whether any module serves the function.
func (h *Host) DriverForID(function Function) (has, known bool) {
	alias := h.Value(function.Dir(), "modalias")
	if !strings.HasPrefix(alias, "pci:") {
		return false, false
	}
	output := h.Query(exec.Run("modprobe", "-R", alias))
	return output.Failed() == nil && strings.Contains(output.Text, "mlx"), output.Err == nil
}
