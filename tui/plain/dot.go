package plain

import (
	"fmt"
	"strings"

	"ibwizard/probe/fabric/chart"
	"ibwizard/steps"
	"ibwizard/tui/tree"
)

// dotText keeps a name from being read as Graphviz's own escapes or entities.
var dotText = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")

// Dot writes a fabric for Graphviz. A cable with a fault is thick and red, and has its rate.
func Dot(fabric tree.Tree) string {
	var out strings.Builder
	out.WriteString("graph fabric {\n\trankdir=LR;\n\toverlap=false;\n\tedge [fontsize=9];\n")
	// A GUID may be there twice, and would make one node of two.
	ids, count := map[*chart.Node]string{}, map[chart.GUID]int{}
	for _, node := range fabric.Chart.Nodes {
		if ids[node] = node.GUID.String(); count[node.GUID] > 0 {
			ids[node] += fmt.Sprint("-", count[node.GUID])
		}
		count[node.GUID]++
		shape := map[chart.Kind]string{chart.Switch: "box", chart.Adapter: "ellipse", chart.Router: "diamond", chart.Aggregation: "point"}[node.Kind]
		label := strings.Join(append([]string{fabric.Name(node)}, fabric.Marks(node)...), "\n")
		fmt.Fprintf(&out, "\t%q [label=\"%s\", shape=%s];\n", ids[node], strings.ReplaceAll(dotText.Replace(label), "\n", `\n`), shape)
	}
	for _, cable := range fabric.Chart.Cables() {
		var stress string
		if severity := fabric.Severity(cable.From); severity != "" && severity != steps.Info {
			stress = fmt.Sprintf(", color=red, penwidth=3, label=\"%s\"", dotText.Replace(cable.Rate().String()))
		}
		fmt.Fprintf(&out, "\t%q -- %q [taillabel=%d, headlabel=%d%s];\n", ids[cable.From.Node], ids[cable.To.Node], cable.From.Number, cable.To.Number, stress)
	}
	return out.String() + "}\n"
}
