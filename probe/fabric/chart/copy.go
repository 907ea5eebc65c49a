package chart

import "slices"

// Copy is a chart that can be read while a walk goes on changing this one.
func (c *Chart) Copy() *Chart {
	copied := &Chart{Origin: c.Origin}
	ports, subnets := map[*Port]*Port{}, map[*Subnet]*Subnet{}
	for _, subnet := range c.Subnets {
		subnets[subnet] = &Subnet{Managers: slices.Clone(subnet.Managers), Cut: subnet.Cut}
		copied.Subnets = append(copied.Subnets, subnets[subnet])
	}
	for _, original := range c.Nodes {
		node := *original
		twin := func(port *Port) *Port {
			own := *port
			own.Node, own.Subnet, ports[port] = &node, subnets[port.Subnet], &own
			return &own
		}
		node.Ports = make([]*Port, len(original.Ports))
		for i, port := range original.Ports {
			node.Ports[i] = twin(port)
		}
		if original.Own != nil {
			node.Own = twin(original.Own)
		}
		copied.Nodes = append(copied.Nodes, &node)
	}
	for _, port := range ports {
		port.Far = ports[port.Far]
	}
	for original, subnet := range subnets {
		subnet.From = ports[original.From]
		for i := range subnet.Managers {
			subnet.Managers[i].Port = ports[subnet.Managers[i].Port]
		}
	}
	return copied
}
