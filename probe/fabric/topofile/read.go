// Package topofile reads and writes the files of infiniband-diags: ibnetdiscover's topology, and the node name map.
package topofile

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ibwizard/exec/text"
	"ibwizard/probe/fabric/chart"
)

// MaxSize is about twice the file of a subnet whose addresses are all taken.
const MaxSize = 128 << 20

// Reading is a topology file's chart, and what was wrong with the file.
type Reading struct {
	Chart *chart.Chart
	// Undescribed counts the nodes that a cable leads to, and that have no block. A file that was cut short has such.
	Undescribed int
	// Unplaced counts the silent nodes that ibnetdiscover complained of, and whose route leads nowhere in the file.
	// The others are ports without a far end.
	Unplaced int
}

var (
	// People quote their pastes in mail, and number their lines.
	margin   = regexp.MustCompile(`^(?:\s*>)*\s*`)
	nodeLine = regexp.MustCompile(`^(Switch|Ca|Hca|Rt)\s+(\d+)\s+"([^"]*)"\s*(?:#(.*))?$`)
	portLine = regexp.MustCompile(
		`^\[(\d+)\](?:\[ext \d+\])?\s*(?:\((\w+)\))?\s*"([^"]*)"\s*\[(\d+)\](?:\[ext \d+\])?\s*(?:\((\w+)\))?[^#]*(?:#(.*))?$`)
	// A footnote and a shell's job start with a number in brackets too.
	looksLikePort = regexp.MustCompile(`^\[\d+\](\[ext|\([0-9a-f]|\s*"([SHR]-|[^"]*"\[))`)
	looksLikeNode = regexp.MustCompile(`^(Switch|Ca|Hca|Rt)\s+\d+\s*("|$)`)
	keyLine       = regexp.MustCompile(`^(vendid|devid|sysimgguid|switchguid|caguid|rtguid)\s*=\s*(\w+)(?:\((\w+)\))?`)
	originLine    = regexp.MustCompile(`^# Initiated from node (\w+)`)
	complaint     = regexp.MustCompile(`\(DR path slid \d+; dlid \d+; ([\d,]+) Attr 0x11:0\)`)
	silentLine    = regexp.MustCompile(`^# no answer behind port (\d+)$`)
	otherTool     = regexp.MustCompile(`(?m)^\s*(SW|CA) +\d+ +\d+ 0x|\] ==\(|^(Switch|Ca)\s+: 0x`)

	lineEndings = strings.NewReplacer("\r\n", "\n", "\r", "\n")
	typography  = strings.NewReplacer("\u201c", `"`, "\u201d", `"`, "\u00a0", " ", "\u3000", " ")
)

// Read takes ibnetdiscover's output, with any prompts, messages and prose around it.
func Read(file []byte) (Reading, error) {
	content := decoded(file)
	r := &reader{builder: newBuilder()}
	for number, line := range unwrapped(content) {
		if err := r.take(line); err != nil {
			return Reading{}, text.Errorf("line %d: %w", number, err)
		}
	}
	switch {
	case len(r.chart.Nodes) > 0:
	case otherTool.MatchString(content):
		return Reading{}, text.Error("it looks like the output of iblinkinfo, ibnodes or `ibnetdiscover -p`; save that of plain `ibnetdiscover`")
	default:
		return Reading{}, text.Error("it holds no node; it should be what `ibnetdiscover` prints, or `ibwizard fabric --save` writes")
	}
	undescribed, err := r.finish()
	if r.dumps > 1 && r.disagrees {
		return Reading{}, text.Error("it holds the fabric more than once, with differences; keep one in each file, and use --compare")
	}
	return Reading{r.chart, undescribed, len(slices.DeleteFunc(r.silent, r.placeSilent))}, err
}

// placeSilent follows a directed route, such as 0,1,17, from the node that the file was made on.
func (r *reader) placeSilent(route string) (placed bool) {
	origin := slices.IndexFunc(r.chart.Nodes, func(node *chart.Node) bool { return node.GUID == r.chart.Origin })
	if origin < 0 {
		return false
	}
	node, hops := r.chart.Nodes[origin], strings.Split(route, ",")[1:]
	for i, hop := range hops {
		number, err := portNumber(hop)
		port := node.Port(number)
		switch {
		case err != nil || number > node.PortCount:
			return false
		case i == len(hops)-1:
			node.Plug(number)
			return true
		case port == nil || port.Far == nil:
			return false
		}
		node = port.Far.Node
	}
	return false
}

// decoded takes UTF-16 too, which PowerShell writes.
func decoded(file []byte) string {
	content, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), file) // what is malformed is replaced
	return lineEndings.Replace(string(content))
}

func tidy(line string) string {
	line = strings.TrimSpace(line)
	if strings.ContainsFunc(line, func(r rune) bool { return r > '~' || r == '\x1b' }) {
		line = strings.TrimSpace(text.Clean(typography.Replace(line)))
	}
	if strings.HasPrefix(line, ">") {
		line = line[len(margin.FindString(line)):]
	}
	return line
}

type reader struct {
	*builder
	// next collects the lines that come before a node's own.
	next   heading
	silent []string
	// dumps counts the runs of ibnetdiscover that the file holds.
	dumps int
}

type heading struct {
	guid, portGUID, systemGUID chart.GUID
	vendor, deviceID           uint64
}

func (r *reader) take(line string) error {
	if line == "" {
		return nil
	}
	if looksLikePort.MatchString(line) {
		return r.takePort(line)
	}
	if match := keyLine.FindStringSubmatch(line); match != nil {
		r.takeKey(match[1], match[2], match[3])
	} else if looksLikeNode.MatchString(line) {
		return r.takeNode(line)
	} else if match := originLine.FindStringSubmatch(line); match != nil && r.chart.Origin == 0 {
		r.chart.Origin = chart.ParseGUID(match[1])
	} else if match := silentLine.FindStringSubmatch(line); match != nil && r.current != nil {
		number, err := portNumber(match[1])
		if err != nil {
			return err
		}
		r.current.Plug(number)
	} else if strings.HasPrefix(line, "# Topology file") {
		r.dumps++
	} else if match := complaint.FindStringSubmatch(line); match != nil && len(r.silent) < mostCandidates {
		r.silent = append(r.silent, match[1])
	}
	return nil
}

func (r *reader) takeKey(key, value, portGUID string) {
	switch key {
	case "vendid":
		r.next.vendor, _ = strconv.ParseUint(value, 0, 24)
	case "devid":
		r.next.deviceID, _ = strconv.ParseUint(value, 0, 16)
	case "sysimgguid":
		r.next.systemGUID = chart.ParseGUID(value)
	default:
		r.next.guid, r.next.portGUID = chart.ParseGUID(value), chart.ParseGUID(portGUID)
	}
}

func (r *reader) takeNode(line string) error {
	match := nodeLine.FindStringSubmatch(line)
	if match == nil {
		return text.Errorf("a node's line is cut off or wrapped: %q", clip(line))
	}
	ports, err := portNumber(match[2])
	if err != nil {
		return err
	}
	head := r.next
	r.next = heading{}
	return r.addNode(match[1], match[3], ports, head, parseRemark(match[4]))
}

func (r *reader) takePort(line string) error {
	match := portLine.FindStringSubmatch(line)
	if match == nil {
		return text.Errorf("a cable's line is cut off or wrapped: %q", clip(line))
	}
	number, err := portNumber(match[1])
	if err != nil {
		return err
	}
	farNumber, err := portNumber(match[4])
	if err != nil {
		return err
	}
	return r.addPort(number, chart.ParseGUID(match[2]), claim{
		id: match[3], number: farNumber, guid: chart.ParseGUID(match[5]), remark: parseRemark(match[6]),
	})
}

func portNumber(digits string) (int, error) {
	const most = 254
	number, err := strconv.Atoi(digits)
	if err != nil || number < 1 || number > most {
		return 0, text.Errorf("a port number is from 1 to %d, and not %s", most, clip(digits))
	}
	return number, nil
}

func clip(line string) string {
	const enough = 80
	return text.Clean(line[:min(len(line), enough)])
}

// remark is what follows the # of a line: a name, with addresses before and after it, and a rate.
type remark struct {
	name                string
	lidBefore, lid, lmc int
	enhanced            bool
	rate                chart.Rate
}

var rateWord = regexp.MustCompile(`^(1|2|4|8|12)[xX]([A-Z]{3}(?:10)?)$`)

// parseRemark takes the name from the first quote to the last, since a description may hold some.
func parseRemark(comment string) remark {
	r := remark{lidBefore: chart.NoLID, lid: chart.NoLID}
	before, after := "", comment
	if first, last := strings.IndexByte(comment, '"'), strings.LastIndexByte(comment, '"'); first < last {
		before, r.name, after = comment[:first], strings.TrimSpace(text.Clean(comment[first+1:last])), comment[last+1:]
	}
	scan := func(part string, lid *int) {
		previous := ""
		for word := range strings.FieldsSeq(part) {
			number, err := strconv.ParseUint(word, 10, 16)
			switch {
			case previous == "lid" && err == nil:
				*lid = int(number)
			case previous == "lmc" && err == nil:
				r.lmc = int(number)
			case word == "enhanced":
				r.enhanced = true
			case err != nil && word != "lid" && previous != "lid":
				if match := rateWord.FindStringSubmatch(word); match != nil {
					lanes, _ := strconv.Atoi(match[1])
					r.rate = chart.RateOf(match[2], lanes)
				}
			}
			previous = word
		}
	}
	scan(before, &r.lidBefore)
	scan(after, &r.lid)
	return r
}
