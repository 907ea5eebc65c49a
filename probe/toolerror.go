package probe

import (
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// Reasons why a card's flash or settings were not read.
var (
	ErrNoTools      = text.Error("no firmware tool that fits the card is installed")
	ErrNeedsRoot    = text.Error("the firmware tools need root")
	ErrLockdown     = text.Error("kernel lockdown keeps the firmware tools off the card")
	ErrBurning      = text.Error("the card is being burned")
	ErrSemaphore    = text.Error("the card's flash semaphore is held")
	ErrUnsupported  = text.Error("the tool does not support this card")
	ErrOldFirmware  = text.Error("the firmware is too old to store settings (2.31.5000 is needed)")
	ErrNoSetting    = text.Error("the card has no such setting")
	ErrPSIDMismatch = text.Error("the image is for another board")
	ErrPendingReset = text.Error("the flash was already updated, and the card waits for a reset")
	ErrProtected    = text.Error("the flash is write protected")
	ErrSecure       = text.Error("the card's secure or self-controlled firmware forbids this")
	ErrEncrypted    = text.Error("the image is encrypted, and the card is not made for that")

	ErrNotVerifiable = text.Error("this release of flint verifies no encrypted image")
	ErrSettingsMove  = text.Error("the burn would erase the card's stored settings")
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
	{"Cannot verify an encrypted", ErrNotVerifiable},
	{"'-allow_psid_change' flag to force", ErrSettingsMove},
}

// ToolError reads the failure, if any, in a firmware tool's output. These tools print errors and exit 0.
func ToolError(output exec.Output) error {
	var said string
	for line := range strings.Lines(output.Text) {
		// flint prints the FS4 line after any failure to open a file.
		if _, message, found := strings.Cut(line, "-E- "); found && !strings.Contains(message, "No valid FS4 image") {
			said = strings.TrimSpace(text.Clean(message))
		}
	}
	if said == "" {
		return output.Failed()
	}
	for _, known := range toolErrors {
		if strings.Contains(output.Text, known.text) {
			return text.Errorf("%w: %s", known.err, said)
		}
	}
	return text.Errorf("%s", said)
}
