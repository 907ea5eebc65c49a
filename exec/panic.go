package exec

import (
	"sync"

	"github.com/sourcegraph/conc/panics"
)

// Panic is a panic with the trace of the place where it began.
type Panic = panics.Recovered

// Catch runs work, and returns its panic if it has one. Passed to panic again, that keeps the first trace.
func Catch(work func()) *Panic {
	caught := panics.Try(work)
	for caught != nil {
		earlier, passedOn := caught.Value.(*Panic)
		if !passedOn {
			break
		}
		caught = earlier
	}
	return caught
}

// Once is sync.OnceValue, except that every caller of a read that panicked gets its trace.
func Once[T any](read func() T) func() T {
	once := sync.OnceValues(func() (value T, caught *Panic) {
		caught = Catch(func() { value = read() })
		return value, caught
	})
	return func() T {
		value, caught := once()
		if caught != nil {
			panic(caught)
		}
		return value
	}
}
