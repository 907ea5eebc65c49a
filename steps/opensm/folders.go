package opensm

import (
	"cmp"
	"path"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps/system/services"
)

// folderFlaws lists where opensm has to write, and cannot. It exits then.
func folderFlaws(host *probe.Host, setup services.SMSetup) []flaw {
	var flaws []flaw
	if log := setup.LogFile; path.IsAbs(log) && path.Dir(log) != "/var/log" && host.Lacks(path.Dir(log)) {
		flaws = append(flaws, missingFolder(path.Dir(log), setup.Setting("log_file").Line))
	} else if path.IsAbs(log) {
		flaws = append(flaws, unwritable(host, log, setup.Setting("log_file").Line)...)
	}
	cache, line := setup.Unit.Variable("OSM_CACHE_DIR")
	if path.IsAbs(cache) && host.Lacks(path.Dir(path.Clean(cache))) {
		return append(flaws, missingFolder(cache, line))
	}
	return append(flaws, unwritable(host, path.Join(cmp.Or(cache, cacheDir), "guid2lid"), line)...)
}

func missingFolder(folder string, line probe.Line) flaw {
	return flaw{kind: misconfigured, line: line, folder: folder, summary: text.F("opensm has to write in %s, which does not exist", folder)}
}

func unwritable(host *probe.Host, file string, line probe.Line) []flaw {
	f := flaw{kind: misconfigured, line: line}
	folder := path.Dir(file)
	info, err := host.Info(file)
	if err != nil {
		file = folder
	}
	switch above, aboveErr := host.Info(folder); {
	case aboveErr != nil:
		return nil
	case above.Mode.IsRegular():
		f.summary = text.F("opensm has to write in %s, which is a file and no folder", folder)
		f.advice = text.F("Move %s away, then run `ibwizard doctor --fix`.", folder)
	case err == nil && info.Mode.IsDir():
		f.summary = text.F("opensm has to write the file %s, which is a folder", file)
		f.advice = text.F("Move %s away, then run `ibwizard doctor --fix`.", file)
	case host.Root() && host.Has("test") && host.Query(exec.Run("test", "-w", file)).Exit == 1:
		f.summary = text.F("opensm has to write to %s, and not even root can", file)
		f.advice = text.F("`findmnt -T %[1]s` shows a read-only mount, and `lsattr -d %[1]s` an immutable file. "+
			"Make it writable, then run `ibwizard doctor --fix`.", exec.Quote(file))
	default:
		return nil
	}
	return []flaw{f}
}
