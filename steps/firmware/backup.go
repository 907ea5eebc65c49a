package firmware

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

const (
	imageEnding    = ".bin"
	settingsEnding = ".settings.txt"
	// A file has the ending unfinished until it is whole, verified and on the disk.
	unfinished = ".part"
	readLimit  = 20 * time.Minute
)

// newBackupName is never one in use.
func (b burn) newBackupName() string {
	leftovers := b.leftovers()
	for n := 1; ; n++ {
		taken := slices.ContainsFunc(b.card.Host.Glob(fmt.Sprintf("%s/%03d-*", b.dir(), n)), func(file string) bool {
			return !slices.Contains(leftovers, file)
		})
		if !taken {
			return path.Join(b.dir(), fmt.Sprintf("%03d-%s%s", n, b.flash.Version, imageEnding))
		}
	}
}

// leftovers lists what backups that were cut off have left: unfinished files, empty images, and settings with no image.
func (b burn) leftovers() []string {
	host := b.card.Host
	noImage := func(file string) bool {
		info, err := host.Info(file)
		return exec.Missing(err) || (err == nil && info.Size == 0)
	}
	return steps.Where(host.Glob(b.dir()+"/*"), func(file string) bool {
		if stem, isSettings := strings.CutSuffix(file, settingsEnding); isSettings {
			return noImage(stem + imageEnding)
		}
		return strings.HasSuffix(file, unfinished) || (strings.HasSuffix(file, imageEnding) && noImage(file))
	})
}

func unusable(err error) error {
	if err != nil {
		return steps.Refuse("backup-failed", "the backup is not usable (%v), so nothing was burned", err)
	}
	return nil
}

func checkBackup(output exec.Output) error {
	failsafe, err := probe.ParseFlintVerify(output)
	if err == nil && !failsafe {
		return steps.Refuse("not-failsafe", "the card's present image is not failsafe, so this burn would not be either; nothing was burned")
	}
	return unusable(err)
}

func (b burn) backingUp(backup string) (exec.Plan, error) {
	// The stored settings are not part of the image.
	settings, err := b.card.SettingsTable()
	if err != nil {
		return nil, steps.Refuse("backup-failed", "the settings of %s could not be read for the backup (%v), so nothing was burned",
			b.card.Label(), err).Unless(optionNoBackup.Name)
	}
	var plan exec.Plan
	if leftovers := b.leftovers(); len(leftovers) > 0 {
		plan = exec.Do(text.T("remove what an unfinished backup left"), append([]string{"rm", "-f"}, leftovers...)...)
	}
	image, table := path.Join(b.dir(), "image"+unfinished), path.Join(b.dir(), "settings"+unfinished)
	naming := exec.Do(text.T("name the backup"), "mv", image, backup)
	if settings == "" {
		plan = append(plan, exec.Do(text.T("make the folder for backups"), "mkdir", "-p", b.dir())...)
	} else {
		plan = append(plan, exec.Change{Title: text.T("save the card's settings"), Op: exec.WriteFile{Path: table, Content: exec.Blob(settings), Mode: 0o644}})
		naming = append(exec.Do(text.T("name the settings"), "mv", table, strings.TrimSuffix(backup, imageEnding)+settingsEnding), naming...)
	}
	plan = slices.Concat(plan, exec.Plan{
		{Title: text.F("back %s up", b.card.Label()), Op: b.flint("ri", image).Within(readLimit), Check: func(output exec.Output) error {
			return unusable(probe.ToolError(output))
		}},
		{Title: text.T("verify the backup"), Op: exec.Run(b.tools.Flint, "-i", image, "verify"), Check: checkBackup},
		{Title: text.T("put the backup on disk"), Op: exec.Run("sync", image)},
	}, naming, exec.Do(text.T("put its name on disk"), "sync", b.dir()))
	for i := range plan {
		plan[i].Passive = true
	}
	return plan, nil
}
