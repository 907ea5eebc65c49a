package probe

import (
	"cmp"
	"path"
	"strconv"
	"sync"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe/fabric"
	"ibwizard/probe/fabric/chart"
	"ibwizard/probe/fabric/topofile"
)

type (
	// GUID identifies a card or port; 0 if unknown.
	GUID = fabric.GUID
	// Node is what answers at some place in a fabric.
	Node = fabric.Node
	// Manager is a subnet manager that answered.
	Manager = fabric.Manager
	// Fabric is what can be reached from one port.
	Fabric = fabric.Fabric
)

// ParseGUID takes any spelling of a GUID, or a GID.
func ParseGUID(spelled string) GUID { return chart.ParseGUID(spelled) }

// FarEnd is what an InfiniBand cable leads to. It can be read before there is a subnet manager, but needs root.
type FarEnd struct {
	Node
	// Best is the rate that both ends could do.
	Best Rate
	Err  error
}

// FarEnd asks the other end of the cable who it is.
func (p *Port) FarEnd() FarEnd {
	return Fact(p.Host(), "far-end:"+p.ID.String(), func() FarEnd {
		if p.Layer != InfiniBand || !p.Linked() {
			return FarEnd{Err: exec.ErrUnknown}
		}
		port := p.onFabric()
		node, err := port.Neighbour()
		if err != nil {
			return FarEnd{Err: err}
		}
		if node.Switch {
			node = p.Host().named(node)
		}
		return FarEnd{Node: node, Best: port.BestRate(node)}
	})
}

// Fabric looks for a live subnet manager.
func (p *Port) Fabric() Fabric {
	return Fact(p.Host(), "fabric:"+p.ID.String(), func() Fabric {
		far := p.FarEnd()
		if !far.Switch {
			return p.onFabric().Search(far.Node, far.Err)
		}
		defer p.takeTurn()()
		found := p.Walker().Search(far.Node, nil)
		found.Home = p.Host().named(found.Home)
		return found
	})
}

// named gives a node its name from the host's node name map.
func (h *Host) named(node Node) Node {
	node.Description = cmp.Or(topofile.NamesOn(h.View)[node.GUID], node.Description)
	return node
}

// FabricMembers lists the adapters' ports on the switched fabric of a port. whole is false where some may be missing.
func (p *Port) FabricMembers() (guids []GUID, whole bool) {
	type census struct {
		guids []GUID
		whole bool
	}
	taken := Fact(p.Host(), "members:"+p.ID.String(), func() (c census) {
		if far := p.FarEnd(); far.Switch {
			defer p.takeTurn()()
			c.guids, c.whole = p.Walker().Members(far.Node)
		}
		return c
	})
	return taken.guids, taken.whole
}

// PathTo lists the cables from a port on a switch to an address. It is empty where they cannot be followed.
func (p *Port) PathTo(lid int) []chart.Cable {
	return Fact(p.Host(), "path:"+p.ID.String()+":"+strconv.Itoa(lid), func() []chart.Cable {
		if lid == 0 || !p.FarEnd().Switch {
			return nil
		}
		cables, _ := p.Walker().PathTo(lid) // a verdict can do without
		return cables
	})
}

// NameEnds gives the nodes at the ends of some cables their names from the host's node name map.
func (h *Host) NameEnds(cables []chart.Cable) []chart.Cable {
	if len(cables) == 0 {
		return nil
	}
	names := topofile.NamesOn(h.View)
	for _, cable := range cables {
		names.Apply([]*chart.Node{cable.From.Node, cable.To.Node})
	}
	return cables
}

// takeTurn keeps a host's walks apart. Two ports may share the fabric, and it is to get only so many packets at a time.
func (p *Port) takeTurn() (done func()) {
	turn := Fact(p.Host(), "search", func() *sync.Mutex { return new(sync.Mutex) })
	turn.Lock()
	return turn.Unlock
}

// Walker is the port as the start of a walk. A walk asks each question once by itself, so the answers are not kept.
func (p *Port) Walker() fabric.Port { return p.sendingBy(p.Host().Live()) }

func (p *Port) onFabric() fabric.Port { return p.sendingBy(p.Host().View) }

func (p *Port) sendingBy(view exec.View) fabric.Port {
	device, err := p.managementDevice()
	port := fabric.Port{Number: p.ID.Number, GUID: p.GUID, IsSM: p.IsSM, Send: func(exchange exec.Exchange) (exec.Blob, error) {
		if err != nil {
			return nil, err
		}
		return view.Exchange(device, exchange)
	}}
	if p.State == Active {
		port.SMLID = p.SMLID
	}
	return port
}

func (p *Port) managementDevice() (string, error) {
	h := p.Host()
	for _, dir := range h.Glob(path.Join(pciDevices, p.ID.PCI, "infiniband_mad/umad*")) {
		if h.Value(dir, "port") == strconv.Itoa(p.ID.Number) && p.managesThrough(dir) {
			return "/dev/infiniband/" + path.Base(dir), nil
		}
	}
	return "", text.Errorf("no management device for %s: %w", p.Label(), exec.ErrUnknown)
}

// managesThrough passes over the nodes of a function's other RDMA devices.
func (p *Port) managesThrough(node string) bool {
	management := p.Function().management
	return management == "" || p.Host().Value(node, "ibdev") == management
}

// UmadMissing is true only where ib_umad is known not to be loaded.
func (h *Host) UmadMissing() bool { return h.Lacks("/sys/class/infiniband_mad/abi_version") }
