package probe

import (
	"errors"
	"fmt"
	"strings"

	"ibwizard/exec"
)

// Reasons why a card's flash or settings were not read.
var (
	ErrNoTools      = errors.New("no firmware tool that fits the card is installed")
	ErrNeedsRoot    = errors.New("the firmware tools need root")
	ErrLockdown     = errors.New("kernel lockdown keeps the firmware tools off the card")
	ErrBurning      = errors.New("the card is being burned")
	ErrSemaphore    = errors.New("the card's flash semaphore is held")
	ErrUnsupported  = errors.New("the tool does not support this card")
	ErrOldFirmware  = errors.New("the firmware is too old to store settings (2.31.5000 is needed)")
	ErrNoSetting    = errors.New("the card has no such setting")
	ErrPSIDMismatch = errors.New("the image is for another board")
	ErrPendingReset = errors.New("the flash was already updated, and the card waits for a reset")
	ErrProtected    = errors.New("the flash is write protected")
	ErrSecure       = errors.New("the card's secure or self-controlled firmware forbids this")
	ErrEncrypted    = errors.New("the image is encrypted, and the card is not made for that")
)

// toolErrors is in order: under lockdown the tools blame the semaphore.
var toolErrors = []struct {
	text string
	err  error
}{
	{"semaphore: Permission denied", ErrLockdown},
	{"semaphore: Operation not permitted", ErrLockdown},
	{"crspace read (0xf0014) failed", ErrLockdown},
	{"Flash semaphore", ErrSemaphore},
	{"MFE_SEM_LOCKED", ErrSemaphore},
	{"Unsupported device", ErrUnsupported},
	{"Unsupported FW", ErrOldFirmware},
	{"doesn't support LINK_TYPE", ErrNoSetting},
	{"PSID mismatch", ErrPSIDMismatch},
	{"pending reset", ErrPendingReset},
	{"write protected", ErrProtected},
	{"under controlled FW", ErrSecure},
	{"nder Secure FW", ErrSecure},
	{"under secure FW", ErrSecure},
	{"encrypted image on non-encrypted device", ErrEncrypted},
}

// ToolError reads the failure, if any, in a firmware tool's output. These tools print errors and exit 0.
func ToolError(output exec.Output) error {
	var said string
	for line := range strings.Lines(output.Text) {
		// flint prints the FS4 line after any failure to open a file.
		if _, message, found := strings.Cut(line, "-E- "); found && !strings.Contains(message, "No valid FS4 image") {
			said = strings.TrimSpace(exec.Clean(message))
		}
	}
	if said == "" {
		return output.Failed()
	}
	for _, known := range toolErrors {
		if strings.Contains(output.Text, known.text) {
			return fmt.Errorf("%w: %s", known.err, said)
		}
	}
	return errors.New(said)
}

// BurnJob names the detached job that burns the card.
func (c *Card) BurnJob() string { return "burn-" + c.PCI }

// Access returns the tools for a card, or why none may touch it now.
func (c *Card) Access() (Toolset, error) {
	if !c.Flashable() {
		return Toolset{}, fmt.Errorf("the flash of %s is not this host's: %w", c.Label(), exec.ErrUnknown)
	}
	if _, err := c.Host.Toolsets(); err != nil {
		return Toolset{}, err
	}
	tools, found := c.Tools()
	job, _ := exec.ReadJob(c.Host.View, c.BurnJob()) // usually there is none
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
