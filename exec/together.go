package exec

import (
	"context"
	"strings"

	"github.com/sourcegraph/conc/iter"
)

// Together is several Pairs that run at the same time. Its Output is the first one's, and leads to the Next.
type Together []Pair

// Shell implements Op.
func (t Together) Shell() string {
	var openings []Opening
	for _, pair := range t {
		openings = append(openings, pair.Openings...)
	}
	lines := t.Lines()
	return around(openings, lines[0]+" & sleep 2; "+lines[1]+" & wait")
}

// Lines gives the servers' commands and the clients'.
func (t Together) Lines() []string {
	var servers, clients []string
	for _, pair := range t {
		lines := pair.Lines()
		servers, clients = append(servers, lines[0]), append(clients, lines[1])
	}
	return []string{strings.Join(servers, " & "), strings.Join(clients, " & ")}
}

func (a *Applier) runTogether(ctx context.Context, pairs Together) Output {
	all := iter.Mapper[Pair, Output]{MaxGoroutines: len(pairs)}
	outputs := all.Map(pairs, func(pair *Pair) Output { return a.runPair(ctx, *pair) })
	for i := range outputs[1:] {
		outputs[i].Next = &outputs[i+1]
	}
	return outputs[0]
}
