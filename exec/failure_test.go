package exec

import (
	"errors"
	"fmt"
	"syscall"
	"testing"

	"ibwizard/exec/exectest/check"
)

func TestFailureKeepsItsKindAndGivesAdviceOnce(t *testing.T) {
	err := Fail(fmt.Errorf("journal: %w", Fail(syscall.ENOSPC)))
	check.Equal(t, "kinds", []bool{errors.Is(err, syscall.ENOSPC), Missing(err), Missing(Fail(syscall.ENOENT))}, []bool{true, false, true})
	check.Equal(t, "message", err.Error(), "journal: no space left on device; free some space there and try again")
}
