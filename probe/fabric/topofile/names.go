package topofile

import (
	"strconv"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
)

// NameMaps are where infiniband-diags looks for the node name map: in rdma-core, and in its earlier releases.
var NameMaps = []string{"/etc/rdma/ib-node-name-map", "/etc/infiniband-diags/ib-node-name-map"}

// Names is a node name map.
type Names map[chart.GUID]string

// ReadNames also gives the number of the first line that is no entry; 0 if there is none. The first entry of a GUID counts.
func ReadNames(file []byte) (names Names, firstBad int) {
	names = Names{}
	number := 0
	for line := range strings.Lines(decoded(file)) {
		number++
		if line = tidy(line); line == "" || line[0] == '#' {
			continue
		}
		guid, name, isEntry := ParseName(line)
		if !isEntry && firstBad == 0 {
			firstBad = number
		}
		if isEntry && names[guid] == "" {
			names[guid] = name
		}
	}
	return names, firstBad
}

// NamesOn reads a host's own map. Like the tools, it passes over a line that is no entry.
func NamesOn(view exec.View) Names {
	for _, file := range NameMaps {
		if content, err := view.Bytes(file, exec.MaxFileSize); err == nil {
			names, _ := ReadNames(content)
			return names
		}
	}
	return Names{}
}

// ParseName reads one entry.
func ParseName(line string) (guid chart.GUID, name string, isEntry bool) {
	line = strings.TrimSpace(line)
	end := strings.IndexAny(line, " \t")
	if end < 0 {
		return 0, "", false
	}
	value, err := strconv.ParseUint(line[:end], 0, 64)
	rest, closer := strings.TrimSpace(line[end:]), "#"
	if quoted, found := strings.CutPrefix(rest, `"`); found {
		rest, closer = quoted, `"`
	}
	name, _, _ = strings.Cut(rest, closer)
	return chart.GUID(value), strings.TrimSpace(text.Clean(name)), err == nil
}

// Apply gives the chart's nodes their names.
func (n Names) Apply(nodes []*chart.Node) {
	for _, node := range nodes {
		node.Alias = n[node.GUID]
	}
}
