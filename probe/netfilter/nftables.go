package netfilter

import (
	"encoding/json"
	"strconv"
	"strings"

	"ibwizard/exec/text"
)

// nftObject has the fields of tables, chains, sets, maps and rules.
type nftObject struct {
	Family, Table, Chain, Name string
	Hook, Policy               string
	Handle, Prio               int
	Type, Flags, Dev           any
	Elem, Expr                 []any
}

type nftName struct{ family, table, name string }

// ParseNftables reads the output of `nft -j list ruleset`.
func ParseNftables(listing string) ([]*Table, error) {
	var ruleset struct {
		Nftables []struct{ Table, Chain, Set, Map, Rule *nftObject }
	}
	// Warnings may come before the JSON, and after it.
	start := max(0, strings.Index(listing, `{"nftables"`))
	decoder := json.NewDecoder(strings.NewReader(listing[start:]))
	decoder.UseNumber()
	if err := decoder.Decode(&ruleset); err != nil {
		return nil, text.Errorf("the list of rules is not valid JSON: %s", text.Clean(err.Error()))
	}
	var all []*Table
	tables, chains, sets := map[nftName]*Table{}, map[nftName]*Chain{}, map[nftName][]Element{}
	for _, item := range ruleset.Nftables {
		if o := item.Table; o != nil {
			table := &Table{Family: o.Family, Name: o.Name, Flagged: o.Flags != nil}
			all, tables[nftName{o.Family, o.Name, ""}] = append(all, table), table
		}
		if o := item.Chain; o != nil {
			chain := &Chain{
				Name: o.Name, Hook: o.Hook, Priority: o.Prio, NAT: o.Type == "nat", Drops: o.Policy == "drop", Devices: words(o.Dev),
			}
			if table := tables[nftName{o.Family, o.Table, ""}]; table != nil {
				table.Chains, chains[nftName{o.Family, o.Table, o.Name}] = append(table.Chains, chain), chain
			}
		}
		for _, o := range []*nftObject{item.Set, item.Map} {
			if o != nil {
				sets[nftName{o.Family, o.Table, "@" + o.Name}] = elements(o.Elem)
			}
		}
	}
	for _, item := range ruleset.Nftables {
		if o := item.Rule; o != nil && chains[nftName{o.Family, o.Table, o.Chain}] != nil {
			chain := chains[nftName{o.Family, o.Table, o.Chain}]
			chain.Rules = append(chain.Rules, nftRule(o, sets))
		}
	}
	return all, nil
}

func nftRule(o *nftObject, sets map[nftName][]Element) Rule {
	rule := Rule{Handle: o.Handle}
	for _, expression := range o.Expr {
		name, body := only(expression)
		fields, _ := body.(map[string]any)
		switch name {
		case "match":
			test := compare(Test, fields["left"], fields["right"], o, sets)
			test.Operator = word(fields["op"])
			rule.Statements = append(rule.Statements, test)
		case "vmap":
			rule.Statements = append(rule.Statements, compare(Lookup, fields["key"], fields["data"], o, sets))
		case "reject":
			// The listing leaves out the test that the kind of answer implies.
			if implied, found := rejectsOnly[word(fields["type"])]; found {
				rule.Statements = append(rule.Statements, implied)
			}
			rule.Statements = append(rule.Statements, Statement{Kind: Drop})
		default:
			rule.Statements = append(rule.Statements, action(expression))
		}
	}
	return rule
}

var rejectsOnly = map[string]Statement{
	"tcp reset": equals("meta l4proto", "tcp"),
	"icmp":      equals("meta nfproto", "ipv4"),
	"icmpv6":    equals("meta nfproto", "ipv6"),
}

var nftActions = map[string]Kind{
	"accept": Accept, "drop": Drop, "jump": Jump, "goto": Goto, "return": Return, "continue": Continue,
	"counter": Count, "notrack": Untrack, "snat": Accept, "masquerade": Accept,
	"dnat": Redirect, "redirect": Redirect, "queue": Divert, "fwd": Divert, "synproxy": Divert,
}

func action(expression any) Statement {
	name, body := only(expression)
	fields, _ := body.(map[string]any)
	switch {
	case name == "log", name == "set" && fields["stmt"] == nil:
		return Statement{Kind: Count}
	case name == "limit" && fields["inv"] == true:
		return Statement{Kind: Excess}
	case name == "limit" && fields != nil:
		return Statement{Kind: Limit}
	case name == "mangle" && key(fields["key"]).Name == "meta mark":
		if value, err := strconv.ParseUint(word(fields["value"]), 0, 32); err == nil {
			return Statement{Kind: Mark, Value: value, Mask: ^uint64(0)}
		}
		return Statement{Kind: Remark}
	case name == "mangle":
		return Statement{Kind: Count}
	case name == "xt" && fields["type"] != "match":
		if kind, known := targets[word(fields["name"])]; known {
			return Statement{Kind: kind}
		}
		return Statement{Kind: Divert}
	}
	return Statement{Kind: nftActions[name], Target: word(fields["target"])}
}

func compare(kind Kind, left, right any, rule *nftObject, sets map[nftName][]Element) Statement {
	statement := Statement{Kind: kind}
	for _, part := range parts(left) {
		statement.Keys = append(statement.Keys, key(part))
	}
	name, body := only(right)
	if named, found := sets[nftName{rule.Family, rule.Table, word(right)}]; found {
		statement.Elements = named
	} else if name == "set" {
		statement.Elements = elements(list(body))
	} else {
		statement.Elements = []Element{{Terms: terms(right)}}
	}
	return statement
}

func key(expression any) Key {
	name, body := only(expression)
	fields, _ := body.(map[string]any)
	switch name {
	case "meta", "ct":
		return Key{Name: name + " " + word(fields["key"])}
	case "payload":
		return Key{Name: word(fields["protocol"]) + " " + word(fields["field"])}
	case "fib":
		if flags := words(fields["flags"]); len(flags) > 0 {
			return Key{Name: strings.Join([]string{name, flags[0], word(fields["result"])}, " ")}
		}
	case "&":
		if operands := list(body); len(operands) == 2 {
			if inner, mask := key(operands[0]), words(operands[1]); inner.Mask == nil && mask != nil {
				return Key{Name: inner.Name, Mask: mask}
			}
		}
	}
	return Key{}
}

func elements(items []any) []Element {
	all := make([]Element, 0, len(items))
	for _, item := range items {
		if pair := list(item); len(pair) == 2 {
			if name, _ := only(pair[1]); name != "" {
				verdict := action(pair[1])
				all = append(all, Element{Terms: terms(pair[0]), Verdict: &verdict})
				continue
			}
		}
		all = append(all, Element{Terms: terms(item)})
	}
	return all
}

func terms(value any) []Term {
	if name, body := only(value); name == "elem" {
		fields, _ := body.(map[string]any)
		value = fields["val"]
	}
	var all []Term
	for _, part := range parts(value) {
		name, body := only(part)
		fields, _ := body.(map[string]any)
		switch ends := words(body); {
		case name == "prefix":
			all = append(all, Term{Words: []string{word(fields["addr"]) + "/" + word(fields["len"])}})
		case name == "range" && len(ends) == 2:
			all = append(all, Term{Words: ends[:1], Last: ends[1]})
		default:
			all = append(all, Term{Words: words(part)})
		}
	}
	return all
}

// parts splits a concatenation.
func parts(value any) []any {
	if name, body := only(value); name == "concat" {
		return list(body)
	}
	return []any{value}
}

// only opens an object that has one member.
func only(value any) (name string, body any) {
	if object, _ := value.(map[string]any); len(object) == 1 {
		for name, body := range object {
			return name, body
		}
	}
	return "", nil
}

func list(value any) []any {
	if items, is := value.([]any); is {
		return items
	}
	return []any{value}
}

func word(value any) string {
	switch value := value.(type) {
	case string:
		return value
	case json.Number:
		return value.String()
	}
	return ""
}

// words reads a word, a list of words, or flags joined by |. It is nil for anything else.
func words(value any) []string {
	if name, body := only(value); name == "|" {
		value = body
	}
	items, isList := value.([]any)
	if !isList {
		if word(value) == "" {
			return nil
		}
		return []string{word(value)}
	}
	var all []string
	for _, item := range items {
		inner := words(item)
		if inner == nil {
			return nil
		}
		all = append(all, inner...)
	}
	return all
}
