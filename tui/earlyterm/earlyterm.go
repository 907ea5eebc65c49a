// Package earlyterm keeps bubbletea from asking the terminal for its background colour at start-up,
// which takes five seconds on one that never answers. bubbletea does not ask a dumb terminal.
//
// Go initialises packages in the order of their import paths, as soon as their imports are ready.
// Importing only syscall puts this one before bubbletea; a test holds it there.
package earlyterm

import "syscall"

var term, wasSet = syscall.Getenv("TERM")

func init() { _ = syscall.Setenv("TERM", "dumb") }

// Restore puts TERM back. It must be the first thing that main does.
func Restore() {
	if wasSet {
		_ = syscall.Setenv("TERM", term)
	} else {
		_ = syscall.Unsetenv("TERM")
	}
}
