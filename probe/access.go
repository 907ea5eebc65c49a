package probe

import (
	"strings"
	"sync"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
)

// Lockdown names the kernel's lockdown mode; empty if there is none.
func (h *Host) Lockdown() string {
	_, rest, _ := strings.Cut(h.Value("/sys/kernel/security/lockdown"), "[")
	if mode, _, _ := strings.Cut(rest, "]"); mode != "none" {
		return mode
	}
	return ""
}

// LockedOut reports that lockdown keeps the tools off the card: it is on, and no access module is loaded.
func (c *Card) LockedOut() bool {
	return c.Host.Lockdown() != "" && len(c.Host.MSTNodes()) == 0 && len(c.Host.Glob("/dev/"+c.PCI+"_mst*")) == 0
}

// BurnJob names the detached job that burns the card.
func (c *Card) BurnJob() string { return "burn-" + c.PCI }

// Access returns the tools for a card, or why none may touch it now.
func (c *Card) Access() (Toolset, error) {
	if !c.Flashable() {
		return Toolset{}, text.Errorf("the flash of %s is not this host's: %w", c.Label(), exec.ErrUnknown)
	}
	if _, err := c.Host.Toolsets(); err != nil {
		return Toolset{}, err
	}
	tools, found := c.Tools()
	job, _ := state.ReadJob(c.Host.View, c.BurnJob()) // usually there is none
	switch {
	case job.Running:
		return tools, ErrBurning
	case !found:
		return tools, ErrNoTools
	case c.LockedOut():
		return tools, ErrLockdown
	case !c.Host.Root():
		return tools, ErrNeedsRoot
	}
	return tools, nil
}

// cardTurn lets one tool at a time onto a card.
type cardTurn struct {
	sync.Mutex
	// unanswered is set once a tool has hung on the card. The next would hang too, or blame the semaphore.
	unanswered *exec.Failure
}

// onCard runs a query. The tools take a semaphore on the card, so there is one at a time for each.
func (c *Card) onCard(argv ...string) exec.Output { return c.inTurn(exec.Run(argv...)) }

func (c *Card) inTurn(command exec.Command) exec.Output {
	turn := Fact(c.Host, "turn:"+c.PCI, func() *cardTurn { return new(cardTurn) })
	turn.Lock()
	defer turn.Unlock()
	if turn.unanswered != nil {
		return exec.Output{Err: turn.unanswered}
	}
	output := c.Host.Query(command)
	if output.TimedOut {
		turn.unanswered = output.Err
	}
	return output
}
