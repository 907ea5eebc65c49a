package mft

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/local"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system"
	"ibwizard/steps/system/packages"
)

const downloadsDir = state.Dir + "/downloads"

// Validate implements steps.Validator.
func (Step) Validate(env steps.Env) error {
	if location := optionArchive.Get(env); path.IsAbs(location) {
		if _, err := env.Hosts[0].Info(location); err != nil {
			return steps.BadInput("--mft-archive: %v", err)
		}
	}
	return nil
}

// Plan implements steps.Step.
func (Step) Plan(_ context.Context, env steps.Env, _ steps.Result) (exec.Plan, error) {
	var plan exec.Plan
	for _, host := range env.Hosts {
		var own exec.Plan
		var err error
		switch cards := archiveFor(env, host); {
		case len(cards) > 0:
			own, err = planArchive(env, cards[0])
		case slices.ContainsFunc(unserved(env, host), installHelps) || unfinished(env, host):
			own, err = system.Install(env, host, packages.Mstflint)
		}
		if err != nil {
			return nil, err
		}
		plan = append(plan, own.On(host.Name())...)
	}
	return plan, nil
}

var unsafeInName = regexp.MustCompile(`^[.-]+|[^A-Za-z0-9._-]`)

// archiveName is the archive's name as given, and as it is stored.
func archiveName(env steps.Env) (base, file string) {
	base, _, _ = strings.Cut(path.Base(optionArchive.Get(env)), "?")
	return base, unsafeInName.ReplaceAllString(base, "_")
}

func archiveDir(env steps.Env) string {
	_, file := archiveName(env)
	return path.Join(probe.ToolsDir, "from-"+file)
}

// unpacking names the hosts on which an action has unpacked the archive, and the package inside it.
type unpacking struct{ outer, inner []string }

var staysUnpacked = text.Define("tools-unpacked", "the tools in %s")

// planArchive gives the next stage: fetch and unpack; unpack the package inside NVIDIA's archive; add libraries.
func planArchive(env steps.Env, card *probe.Card) (exec.Plan, error) {
	host, location := card.Host, optionArchive.Get(env)
	base, file := archiveName(env)
	dir := archiveDir(env)
	done := steps.Noted[unpacking](env)
	if !slices.Contains(done.outer, host.Name()) {
		plan, archive, err := planFetch(env, host, location, file)
		return append(plan, unpack(archive, dir)).Then(func() { done.outer = append(done.outer, host.Name()) }), err
	}
	inside := append(host.Glob(dir+"/*/DEBS/mft_*.deb"), host.Glob(dir+"/*/RPMS/mft-[0-9]*.rpm")...)
	if len(inside) > 0 && !slices.Contains(done.inner, host.Name()) {
		return exec.Plan{unpack(inside[0], dir)}.Then(func() { done.inner = append(done.inner, host.Name()) }), nil
	}
	all, _ := host.Toolsets()
	i := slices.IndexFunc(all, func(tools probe.Toolset) bool { return tools.Dir == dir })
	switch {
	case i < 0:
		return nil, text.Errorf("%s holds neither mstflint nor flint", base)
	case all[i].Broken == "" && all[i].TooNew(card.Model):
		return nil, text.Errorf("%s holds %s, which does not fit the %s, which needs %s or older", base, all[i], card.Model.Name, card.Model.NewestTools)
	case all[i].Broken == "" && all[i].LacksDatabase(card.Model):
		return nil, text.Errorf("%s holds no %s, without which the settings of the %s cannot be read",
			base, probe.ConfigDatabase, card.Model.Name)
	case all[i].Fits(card.Model):
		return nil, text.Errorf("%s holds %s, and the encrypted images of the %s need %s or newer",
			base, all[i], card.Model.Name, probe.FirstToVerifyEncrypted)
	case all[i].Broken == "":
		return nil, text.Errorf("%s holds %s, which does not fit the %s", base, all[i], card.Model.Name)
	}
	if library := libraryPackage(host, all[i].MissingLibrary()); library != "" {
		return system.Install(env, host, library)
	}
	return nil, text.Errorf("the tools from %s do not start on this system: %s", base, all[i].Broken)
}

func planFetch(env steps.Env, host *probe.Host, location, file string) (plan exec.Plan, archive string, err error) {
	archive = path.Join(downloadsDir, file)
	switch {
	case !path.IsAbs(location):
		return exec.Plan{{Title: text.F("download %s", file), Op: exec.Download{URL: location, To: archive}, Passive: true}}, archive, nil
	case host == env.Hosts[0]:
		return nil, location, nil
	}
	data, err := env.Hosts[0].Bytes(location, local.MaxDownloadSize)
	return exec.Plan{{Title: text.F("copy %s", file), Op: exec.CopyIn{From: location, To: archive, Data: data}, Passive: true}}, archive, err
}

func unpack(archive, dir string) exec.Change {
	return exec.Change{
		Title: text.F("unpack %s", path.Base(archive)), Op: exec.Unpack{Archive: archive, To: dir}, Stays: staysUnpacked.With(dir),
		Check: packages.RefuseArchive,
	}
}

// libraryPackage names the package for a library that the tools need and do not bring.
func libraryPackage(host *probe.Host, library string) packages.Need {
	if library != "" && !host.OS().Is("debian") {
		return packages.Need(library + "()(64bit)") // RPM systems install by what a package provides
	}
	return map[string]packages.Need{
		"libmuparser.so.2": "libmuparser2v5", "libsqlite3.so.0": "libsqlite3-0", "libgomp.so.1": "libgomp1", "libexpat.so.1": "libexpat1",
		"libjsoncpp.so.25": "libjsoncpp25", "libibmad.so.5": "libibmad5", "libxml2.so.2": "libxml2",
	}[library]
}
