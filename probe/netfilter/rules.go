// Package netfilter reads the rules of nftables and iptables into one form, in nftables' terms.
// It does not follow packets through them.
package netfilter

// Table is a table of nftables or iptables.
type Table struct {
	Family, Name string
	// Program is the iptables command that manages the table. It is empty for nftables.
	Program string
	// Flagged tables may be dormant. Some releases of nft garble the flag's name in JSON.
	Flagged bool
	Chains  []*Chain
}

// Chain is a list of rules. A base chain has a hook.
type Chain struct {
	Name, Hook string
	Priority   int
	NAT        bool
	// Drops is the policy.
	Drops bool
	// Devices are those of an ingress or egress hook. Some releases of nft leave them out of JSON.
	Devices []string
	Rules   []Rule
}

// Rule is a row of statements, which ends at the first test that fails.
type Rule struct {
	// Handle identifies a rule of nftables, and Text is a rule of iptables as it was listed.
	Handle     int
	Text       string
	Statements []Statement
}

// Kind is what a statement does.
type Kind int

// The kinds of statement.
const (
	Opaque  Kind = iota // a test or an action that is not understood
	Test                // compares Keys with Elements
	Lookup              // takes the verdict of the element that Keys select
	Limit               // holds while packets are few
	Excess              // holds while packets are many
	Count               // has no effect
	Mark                // sets the mark to (mark &^ Mask) ^ Value
	Remark              // sets the mark to something that is not understood
	Untrack             // keeps connection tracking off the packet
	Accept
	Drop     // rejects too
	Redirect // accepts, with another destination
	Divert   // hands the packet to something else, which decides
	Jump
	Goto
	Return
	Continue
)

// Statement is a test or an action.
type Statement struct {
	Kind Kind
	Keys []Key
	// Operator is ==, !=, <, >, <=, >=, "in" (any of these flags) or ! (none of them).
	Operator    string
	Elements    []Element
	Target      string
	Value, Mask uint64
}

// Key is a field of the packet, such as "ip saddr" or "ct state". The name is empty if it is not understood.
type Key struct {
	Name string
	// Mask holds flags, a number or an address.
	Mask []string
}

// Element has a term for each key. In a map, it has a verdict too.
type Element struct {
	Terms   []Term
	Verdict *Statement
}

// Term is a value, a prefix, several flags, or a range from its one word to Last. It is empty if it is not understood.
type Term struct {
	Words []string
	Last  string
}

// equals tests a field against each of several values.
func equals(field string, values ...string) Statement {
	test := Statement{Kind: Test, Keys: []Key{{Name: field}}, Operator: "=="}
	for _, value := range values {
		test.Elements = append(test.Elements, Element{Terms: []Term{{Words: []string{value}}}})
	}
	return test
}
