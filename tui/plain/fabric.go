package plain

import (
	"ibwizard/probe/fabric/chart"
	"ibwizard/steps/engine/audit"
	"ibwizard/steps/engine/survey"
	"ibwizard/tui/tree"
)

// Tree lists every switch with its ports.
func (t Text) Tree(fabric tree.Tree) (lines []string) {
	for _, node := range fabric.Branches {
		lines = append(lines, "", fabric.NodeLine(node, false, 1<<16))
		column := fabric.Column(node)
		for _, port := range node.Ports {
			lines = append(lines, "  "+fabric.PortLine(port, column))
		}
	}
	return lines
}

type fabric struct {
	Nodes    []fabricNode  `json:"nodes"`
	Cables   []fabricCable `json:"cables"`
	Managers []manager     `json:"managers"`
}

type fabricNode struct {
	GUID string     `json:"guid"`
	Kind chart.Kind `json:"kind"`
	Name string     `json:"name"`
	LID  *int       `json:"lid"`
}

type fabricCable struct {
	From     string   `json:"from"`
	FromPort int      `json:"from_port"`
	To       string   `json:"to"`
	ToPort   int      `json:"to_port"`
	RateGbps *float64 `json:"rate_gbps"`
}

type manager struct {
	GUID     string             `json:"guid"`
	Name     string             `json:"name"`
	Port     int                `json:"port"`
	LID      *int               `json:"lid"`
	State    chart.ManagerState `json:"state"`
	Priority int                `json:"priority"`
}

// NewFabricDocument describes an audit.
func NewFabricDocument(report audit.Report, err error) Document {
	document := NewDocument(survey.Report{}, err)
	document.Findings, document.Unread = newFindings(report.Findings()), list(report.Unread)
	f := &fabric{[]fabricNode{}, []fabricCable{}, []manager{}}
	for _, node := range report.Chart.Nodes {
		f.Nodes = append(f.Nodes, fabricNode{node.GUID.String(), node.Kind, node.Name(), lidOf(append([]*chart.Port{node.Own}, node.Ports...)...)})
	}
	for _, c := range report.Chart.Cables() {
		f.Cables = append(f.Cables, fabricCable{c.From.Node.GUID.String(), c.From.Number, c.To.Node.GUID.String(), c.To.Number, orNull(c.Rate().Gbps)})
	}
	for _, m := range report.Chart.Managers() {
		f.Managers = append(f.Managers, manager{m.Port.Node.GUID.String(), m.Port.Node.Name(), m.Port.Number, lidOf(m.Port), m.State, m.Priority})
	}
	document.Fabric = f
	return document
}

// lidOf is the first address that some ports have been given.
func lidOf(ports ...*chart.Port) *int {
	for _, port := range ports {
		if port != nil && port.HasLID() {
			return orNull(port.Addressed().LID)
		}
	}
	return nil
}
