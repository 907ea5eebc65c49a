package networks

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps/system/configfile"
)

// writtenDefinition is one file's share of a definition. `netplan get` does not tell which file a value comes from.
type writtenDefinition struct {
	file, text string
	entry      *ast.MappingValueNode
}

type writtenDefinitions []writtenDefinition

// netplanDefinitions reads whole files, which may hold secrets, so only a plan may ask.
func netplanDefinitions(host *probe.Host, id string) writtenDefinitions {
	var found writtenDefinitions
	files, _ := layeredFiles(host, ".yaml", netplanDirs...)
	for _, file := range files {
		content, _ := host.Text(file) // netplan has read it already
		parsed, err := parser.ParseBytes([]byte(content), 0, parser.AllowDuplicateMapKey())
		if err != nil || len(parsed.Docs) == 0 {
			continue
		}
		if entry := yamlEntry(parsed.Docs[0].Body, "network", "ethernets", id); entry != nil {
			found = append(found, writtenDefinition{file, content, entry})
		}
	}
	return found
}

func yamlEntry(node ast.Node, keys ...string) *ast.MappingValueNode {
	if anchor, anchored := node.(*ast.AnchorNode); anchored {
		node = anchor.Value
	}
	mapping, _ := node.(*ast.MappingNode)
	if mapping == nil {
		return nil
	}
	for _, entry := range mapping.Values {
		switch {
		case entry.Key.GetToken().Value != keys[0]:
		case len(keys) == 1:
			return entry
		default:
			return yamlEntry(entry.Value, keys[1:]...)
		}
	}
	return nil
}

func (w writtenDefinition) lineAt(node ast.Node) probe.Line {
	all := configfile.SplitLines(w.text)
	number := min(node.GetToken().Position.Line, len(all))
	return probe.Line{File: w.file, Number: number, Text: text.Clean(strings.TrimSpace(all[number-1]))}
}

// find gives the value of a key in the last file that has it, which is the one that counts.
func (all writtenDefinitions) find(key string) (line probe.Line, value string) {
	for _, written := range slices.Backward(all) {
		if entry := yamlEntry(written.entry.Value, key); entry != nil {
			return written.lineAt(entry.Value), entry.Value.GetToken().Value
		}
	}
	return line, ""
}

// holding finds the line with an address.
func (all writtenDefinitions) holding(address string) probe.Line {
	wanted, _ := netip.ParsePrefix(address)
	for _, written := range all {
		entry := yamlEntry(written.entry.Value, "addresses")
		if entry == nil {
			continue
		}
		for _, node := range ast.Filter(ast.StringType, entry.Value) {
			if prefix, err := netip.ParsePrefix(node.GetToken().Value); err == nil && prefix == wanted {
				return written.lineAt(node)
			}
		}
	}
	return probe.Line{}
}

// netplanLine finds a key or an address of a definition, and otherwise its first line.
func netplanLine(host *probe.Host, id, word string) probe.Line {
	all := netplanDefinitions(host, id)
	if len(all) == 0 {
		return probe.Line{File: netplanDir, Text: id}
	}
	line, _ := all.find(word)
	return cmp.Or(line, all.holding(word), all[0].lineAt(all[0].entry.Key))
}
