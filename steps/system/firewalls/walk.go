package firewalls

import (
	"cmp"
	"slices"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/probe/netfilter"
)

const (
	// nftables allows 16 levels of jumps. The legacy iptables has no limit.
	maxDepth = 256
	// maxWork bounds the rules and set elements that one packet meets, as chains can multiply each other.
	maxWork = 3_000_000
	// trackingPriority is where connection tracking sits in the prerouting and output hooks.
	trackingPriority = -200
)

var errTangled = text.Error("the firewall's rules are too many or too deeply nested to follow")

// stop is where a packet ends.
type stop struct {
	frame       frame
	table       *netfilter.Table
	base, chain *netfilter.Chain
	// rule is nil for the policy.
	rule *netfilter.Rule
	// trail names the chains that the packet entered from the base chain, in order.
	trail   []string
	certain bool
	// onePort narrows the rules that let the frame pass to its TCP port.
	onePort bool
}

type hooked struct {
	table *netfilter.Table
	chain *netfilter.Chain
}

// baseChains lists the chains that see a frame, in the kernel's order.
func baseChains(host *probe.Host, tables []*netfilter.Table, f *frame) []hooked {
	hooks := choose(f.Incoming, []string{"ingress", "prerouting", "input"}, []string{"output", "postrouting", "egress"})
	var found []hooked
	for _, table := range tables {
		applies := table.Family == f.network() || table.Family == "netdev" || table.Family == "inet" && !f.isARP()
		if !applies || netfilter.Dormant(host, table) {
			continue
		}
		for _, chain := range table.Chains {
			if !slices.Contains(hooks, chain.Hook) {
				continue
			}
			if !isOnDevice(chain) || slices.Contains(netfilter.Devices(host, table, chain), f.Link) {
				found = append(found, hooked{table, chain})
			}
		}
	}
	slices.SortStableFunc(found, func(a, b hooked) int {
		return cmp.Or(slices.Index(hooks, a.chain.Hook)-slices.Index(hooks, b.chain.Hook), cmp.Compare(a.chain.Priority, b.chain.Priority))
	})
	return found
}

func isOnDevice(chain *netfilter.Chain) bool {
	return chain.Hook == "ingress" || chain.Hook == "egress"
}

// follow returns a stop for each base chain that would end the frame.
func follow(host *probe.Host, tables []*netfilter.Table, f frame) (stops []*stop, err error) {
	w := walk{frame: f}
	indexes := map[*netfilter.Table]map[string]*netfilter.Chain{}
	for _, base := range baseChains(host, tables, &f) {
		isFirstHook := base.chain.Hook == "prerouting" || base.chain.Hook == "output"
		isEarly := base.chain.Hook == "ingress" || isFirstHook && base.chain.Priority <= trackingPriority
		w.tracked = !isEarly && !f.isARP()
		// Only the packet that opens a tracked flow passes a NAT chain.
		if base.chain.NAT && (f.Reply || f.discovery || w.untracked) {
			continue
		}
		if indexes[base.table] == nil {
			indexes[base.table] = byName(base.table)
		}
		w.chains, w.trail, w.entered = indexes[base.table], nil, map[string]bool{}
		end := w.chain(base.chain, 0, true)
		if w.tangled {
			return stops, errTangled
		}
		if end.verdict == netfilter.Accept || end.verdict != netfilter.Drop && !base.chain.Drops {
			continue
		}
		stops = append(stops, &stop{
			frame: f, table: base.table, base: base.chain, chain: cmp.Or(end.chain, base.chain), rule: end.rule, trail: w.trail,
			certain: !end.mayAccept && !w.redirected && (!end.mayReturn || base.chain.Drops),
		})
	}
	return stops, nil
}

func byName(table *netfilter.Table) map[string]*netfilter.Chain {
	chains := map[string]*netfilter.Chain{}
	for _, chain := range table.Chains {
		chains[chain.Name] = chain
	}
	return chains
}

// walk takes a frame through the chains of one table at a time.
type walk struct {
	frame
	chains  map[string]*netfilter.Chain
	trail   []string
	entered map[string]bool
	work    int
	tangled bool
}

// outcome is how a rule or a chain ends if no undecided rule applies, and how else it may end if one does.
type outcome struct {
	// verdict is Accept, Drop, Return or Continue.
	verdict              netfilter.Kind
	chain                *netfilter.Chain
	rule                 *netfilter.Rule
	mayAccept, mayReturn bool
}

var onward = outcome{verdict: netfilter.Continue}

// chain runs a chain. It is not sure if an undecided rule led to it.
func (w *walk) chain(chain *netfilter.Chain, depth int, sure bool) outcome {
	if chain == nil {
		return outcome{verdict: netfilter.Return, mayAccept: true}
	}
	if sure && !w.entered[chain.Name] {
		w.trail, w.entered[chain.Name] = append(w.trail, chain.Name), true
	}
	var mayAccept, mayReturn bool
	for i := range chain.Rules {
		w.work++
		if w.tangled = w.tangled || depth > maxDepth || w.work > maxWork; w.tangled {
			break
		}
		end := w.rule(&chain.Rules[i], depth, sure)
		mayAccept, mayReturn = mayAccept || end.mayAccept, mayReturn || end.mayReturn
		if end.verdict == netfilter.Continue {
			continue
		}
		if end.verdict == netfilter.Drop && end.rule == nil {
			end.chain, end.rule = chain, &chain.Rules[i]
		}
		end.mayAccept, end.mayReturn = mayAccept, mayReturn
		return end
	}
	return outcome{verdict: netfilter.Return, mayAccept: mayAccept}
}

func (w *walk) rule(rule *netfilter.Rule, depth int, sure bool) outcome {
	applies, limited := yes, false
	for i := range rule.Statements {
		statement := &rule.Statements[i]
		w.work += len(statement.Elements)
		switch statement.Kind {
		case netfilter.Count:
		case netfilter.Opaque:
			applies = maybe
		case netfilter.Test:
			if applies = min(applies, w.test(statement)); applies == no {
				return onward
			}
		case netfilter.Limit:
			limited = true
		case netfilter.Excess:
			return onward
		case netfilter.Mark, netfilter.Remark, netfilter.Untrack:
			w.change(statement, sure && applies == yes)
		case netfilter.Lookup:
			return w.lookup(statement, depth, sure, applies)
		default:
			// A few packets stay within a limit, but a drop that holds only then is no cause to name.
			isSporadic := limited && statement.Kind == netfilter.Drop
			return w.verdict(statement, depth, sure, choose(isSporadic, maybe, applies))
		}
	}
	return onward
}

func (w *walk) change(statement *netfilter.Statement, sure bool) {
	switch {
	case statement.Kind == netfilter.Untrack && w.tracked:
	case statement.Kind == netfilter.Untrack:
		w.untracked, w.stateLost = sure, !sure
	case statement.Kind == netfilter.Mark && sure:
		w.mark = w.mark&^statement.Mask ^ statement.Value
	default:
		w.markLost = true
	}
}

func (w *walk) lookup(statement *netfilter.Statement, depth int, sure bool, applies answer) outcome {
	values, present := w.values(statement.Keys)
	if !present {
		return onward
	}
	all := onward
	for _, element := range statement.Elements {
		selected := fits(values, "==", element)
		if selected == no {
			continue
		}
		verdict := cmp.Or(element.Verdict, &netfilter.Statement{Kind: netfilter.Divert})
		end := w.verdict(verdict, depth, sure, min(applies, selected))
		end.mayAccept, end.mayReturn = end.mayAccept || all.mayAccept, end.mayReturn || all.mayReturn
		if all = end; selected == yes {
			break
		}
		// If this element is the one, no later one is.
		applies = maybe
	}
	return all
}

func (w *walk) verdict(statement *netfilter.Statement, depth int, sure bool, applies answer) outcome {
	end := outcome{verdict: statement.Kind}
	switch statement.Kind {
	case netfilter.Accept, netfilter.Drop, netfilter.Return, netfilter.Continue:
	case netfilter.Redirect:
		end.verdict, w.redirected = netfilter.Accept, true
	case netfilter.Goto:
		end = w.chain(w.chains[statement.Target], depth+1, sure && applies == yes)
	case netfilter.Jump:
		end = w.chain(w.chains[statement.Target], depth+1, sure && applies == yes)
		if end.verdict == netfilter.Return {
			end.verdict = netfilter.Continue
		}
		// A packet that returns from the chain escapes its drop, and nothing says what it meets next.
		end.mayAccept, end.mayReturn = end.mayAccept || end.mayReturn && end.verdict == netfilter.Drop, false
	default:
		end = outcome{verdict: netfilter.Continue, mayAccept: true}
	}
	if applies == yes {
		return end
	}
	return outcome{
		verdict:   netfilter.Continue,
		mayAccept: end.verdict == netfilter.Accept || end.mayAccept,
		mayReturn: end.verdict == netfilter.Return || end.mayReturn,
	}
}
