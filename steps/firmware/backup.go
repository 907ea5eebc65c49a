package firmware

import (
	"fmt"
	"path"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/probe"
	"ibwizard/steps"
)

// newBackupName is never one in use: flint empties the file before it reads the card.
func (b burn) newBackupName() string {
	for n := 1; ; n++ {
		if name := path.Join(b.dir(), fmt.Sprintf("%03d-%s.bin", n, b.flash.Version)); len(b.card.Host.Glob(fmt.Sprintf("%s/%03d-*", b.dir(), n))) == 0 {
			return name
		}
	}
}

func (b burn) backingUp(backup string) exec.Plan {
	unusable := func(err error) error {
		if err != nil {
			return steps.Refuse("backup-failed", "the backup is not usable (%v), so nothing was burned", err)
		}
		return nil
	}
	// The stored settings are not part of the image.
	settings := b.card.Host.Query(exec.Run(b.tools.Config, "-d", b.card.ToolDevice(b.tools), "query"))
	read := b.flint("ri", backup).Within(20 * time.Minute)
	plan := exec.Plan{
		{Title: "save the card's settings", Op: exec.WriteFile{Path: strings.TrimSuffix(backup, "bin") + "settings.txt", Content: exec.Blob(settings.Text), Mode: 0o644}},
		{Title: "back " + b.card.Label() + " up", Op: read, Check: func(output exec.Output) error { return unusable(probe.ToolError(output)) }},
		{Title: "verify the backup", Op: exec.Run(b.tools.Flint, "-i", backup, "verify"), Check: func(output exec.Output) error {
			failsafe, err := probe.ParseFlintVerify(output)
			if err == nil && !failsafe {
				return steps.Refuse("not-failsafe", "the card's present image is not failsafe, so this burn would not be either; nothing was burned")
			}
			return unusable(err)
		}},
		{Title: "put the backup on disk", Op: exec.Run("sync", backup, b.dir())},
	}
	for i := range plan {
		plan[i].Passive = true
	}
	return plan
}
