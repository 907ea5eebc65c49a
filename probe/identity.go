package probe

import "path"

// LacksNodeGUID reports an RDMA device whose node GUID is known to be zero, as a virtual function's is until it is given one.
func (p *Port) LacksNodeGUID() bool {
	return p.dir != "" && p.Host().Value(path.Dir(path.Dir(p.dir)), "node_guid") == "0000:0000:0000:0000"
}
