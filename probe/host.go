// Package probe turns what a machine shows into typed facts, with a file for each source.
// It neither judges nor changes.
package probe

import (
	"sync"

	"github.com/sourcegraph/conc/iter"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// Host is one machine during one pass. Each fact is read when first wanted, and once.
type Host struct {
	exec.View
	facts sync.Map
}

// NewHost starts a pass over a machine.
func NewHost(view exec.View) *Host { return &Host{View: view} }

// Again starts a new pass, to see what has changed.
func (h *Host) Again() *Host { return NewHost(h.Anew()) }

// Label names the host in a sentence.
func (h *Host) Label() string {
	if h.Name() == "" {
		return text.T("this host")
	}
	return h.Name()
}

// Fact computes a value once per pass, however many steps ask for it at the same time.
func Fact[T any](h *Host, key string, read func() T) T {
	once, _ := h.facts.LoadOrStore(key, exec.Once(read))
	return once.(func() T)()
}

// Each maps items side by side, keeping their order. A panic in one resumes in the caller, with its first trace.
func Each[T, R any](items []T, read func(T) R) (results []R) {
	const atOnce = 16
	caught := exec.Catch(func() {
		results = iter.Mapper[T, R]{MaxGoroutines: atOnce}.Map(items, func(item *T) R { return read(*item) })
	})
	if caught != nil {
		panic(caught)
	}
	return results
}
