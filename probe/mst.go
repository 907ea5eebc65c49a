package probe

import (
	"regexp"
	"strings"

	"ibwizard/exec"
)

// ToolDevice is the name by which a tool reaches the card: MFT's own where its modules are loaded, else the PCI address.
func (c *Card) ToolDevice(tools Toolset) string {
	if tools.Suite == "mft" && tools.Dir == "" {
		for _, node := range c.Host.MSTNodes() {
			if node.PCI == c.PCI && strings.Contains(node.Path, "pciconf") {
				return node.Path
			}
		}
	}
	return c.PCI
}

// MSTNode is a /dev/mst name, which holds no PCI address of its own.
type MSTNode struct{ Path, PCI string }

// MSTNodes is empty unless `mst start` has been run.
func (h *Host) MSTNodes() []MSTNode {
	if len(h.Glob("/dev/mst/*")) == 0 {
		return nil
	}
	return ParseMSTStatus(h.Query(exec.Run("mst", "status")).Text)
}

var mstNode = regexp.MustCompile(`(/dev/mst/[\w.]+)\s[^/]*?domain:bus:dev\.fn=([0-9a-f]{4}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7])`)

// ParseMSTStatus reads `mst status`.
func ParseMSTStatus(text string) []MSTNode {
	var nodes []MSTNode
	for _, match := range mstNode.FindAllStringSubmatch(text, -1) {
		nodes = append(nodes, MSTNode{match[1], match[2]})
	}
	return nodes
}
