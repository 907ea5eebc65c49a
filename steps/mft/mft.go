// Package mft provides a firmware tool that fits each card: NVIDIA's MFT, or the open mstflint.
// Where the system's own does not fit, it unpacks another into ibwizard's folder.
package mft

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/packages"
)

var optionArchive = steps.Declare(steps.Option{
	Name: "mft-archive", Argument: "FILE|URL", Path: true,
	Help: "unpack these firmware tools (.tgz, .deb or .rpm) for cards that the system's own do not serve",
}, parseArchive)

// Step judges the tools card by card: no release serves both ConnectX-3 and ConnectX-8.
type Step struct{}

// Describe implements steps.Step.
func (Step) Describe() steps.Description {
	return steps.Description{
		Name: steps.MFT, Title: "Firmware tools", Purpose: "Provides an mstflint or MFT that fits each card; ConnectX-3 needs 4.25 or older.",
		Work:     "install a firmware tool that fits the card",
		Options:  []steps.Option{optionArchive.Option},
		Findings: []*steps.Kind{missing, tooNew, tooOld, lockdown},
	}
}

func parseArchive(location string) (string, error) {
	if strings.Contains(location, "://") && !strings.HasPrefix(location, "https://") {
		return "", text.Error("only an https address will do, since the tools run as root")
	}
	return location, nil
}

// shippedVersion is the oldest mstflint that a system's repositories may hold, where that is known to be too new for some card.
func shippedVersion(os probe.OS) probe.Version {
	switch {
	case os.ID == "debian" && (os.Version == "" || os.Version.Major() >= 13):
		return "4.31"
	case os.ID == "ubuntu" && os.Version.Major() >= 24:
		return "4.26"
	}
	return "4.0"
}

func unserved(env steps.Env, host *probe.Host) []*probe.Card {
	return steps.Where(env.CardsOn(host), func(card *probe.Card) bool {
		_, served := card.Tools()
		return card.Flashable() && !served
	})
}

// archiveFor lists the cards that --mft-archive is to be unpacked for: those with no tools, or none that verify their images.
// Once it serves some card, it is not expected to serve the others too.
func archiveFor(env steps.Env, host *probe.Host) []*probe.Card {
	if optionArchive.Get(env) == "" {
		return nil
	}
	var wanting []*probe.Card
	for _, card := range steps.Where(env.CardsOn(host), (*probe.Card).Flashable) {
		switch tools, served := card.Tools(); {
		case !served || (!tools.Verifies(card.Model) && env.Requested):
			wanting = append(wanting, card)
		case tools.Dir == archiveDir(env):
			return nil
		}
	}
	return wanting
}

// installHelps reports that the system has no tools yet, and that its own would serve the card.
func installHelps(card *probe.Card) bool {
	all, _ := card.Host.Toolsets()
	installed := slices.ContainsFunc(all, func(tools probe.Toolset) bool { return tools.Dir == "" })
	shipped := probe.Toolset{Version: shippedVersion(card.Host.OS())}
	return !installed && packages.For(card.Host, packages.Mstflint) != "" && !shipped.TooNew(card.Model)
}

// Probe implements steps.Step.
func (Step) Probe(_ context.Context, env steps.Env) steps.Result {
	if env.Hurried() {
		return steps.Because(steps.Skipped, "not needed to find this cause")
	}
	result := steps.Because(steps.Skipped, "no card here has a flash of its own")
	var inUse []string
	for _, host := range env.Hosts {
		if _, err := host.Toolsets(); err != nil {
			result.Set(steps.Unknown, "what is installed on %s is not known", host.Label())
			continue
		}
		cards := steps.Where(env.CardsOn(host), (*probe.Card).Flashable)
		var judged []string
		for _, card := range cards {
			if tools, served := card.Tools(); served {
				result.Detail("%s", describeFit(card, tools))
				inUse = append(inUse, tools.String())
			} else if !slices.Contains(judged, card.Model.Name) {
				judged = append(judged, card.Model.Name)
				result.Find(judge(env, card))
			}
		}
		if slices.ContainsFunc(cards, (*probe.Card).LockedOut) {
			result.Find(lockdown.OnHost(host, "kernel lockdown keeps the firmware tools off the cards of %s", host.Label()).
				Saw("/sys/kernel/security/lockdown: %s", host.Lockdown()))
		}
	}
	if len(inUse) > 0 && result.Status != steps.Unknown {
		result.Set(steps.OK, "%s", text.List(slices.Compact(inUse)))
	}
	for _, host := range env.Hosts {
		if len(archiveFor(env, host)) > 0 && len(unserved(env, host)) == 0 {
			result.Set(steps.Todo, "the tools on %s verify no encrypted image", host.Label())
		}
		if unfinished(env, host) {
			result.Set(steps.Todo, "the installation of mstflint on %s is unfinished", host.Label())
		}
	}
	return result
}

func unfinished(env steps.Env, host *probe.Host) bool {
	return slices.ContainsFunc(env.CardsOn(host), (*probe.Card).Flashable) && packages.Unfinished(host, packages.Mstflint)
}

func describeFit(card *probe.Card, tools probe.Toolset) string {
	if newest := card.Model.NewestTools; newest != "" {
		return text.F("%s: %s fits the %s, which needs %s or older.", card.Label(), tools, card.Model.Name, newest)
	}
	return text.F("%s: %s fits the %s.", card.Label(), tools, card.Model.Name)
}

func judge(env steps.Env, card *probe.Card) steps.Finding {
	host, model := card.Host, card.Model
	all, _ := host.Toolsets()
	working := steps.Where(all, func(tools probe.Toolset) bool { return tools.Broken == "" && !tools.LacksDatabase(model) })
	shipped := probe.Toolset{Version: shippedVersion(host.OS())}
	var finding steps.Finding
	switch {
	case len(working) > 0 && working[0].TooNew(model):
		finding = tooNew.OnCard(card, "%s is too new for the %s", working[0], model.Name).Wanted("%s or older", model.NewestTools)
	case len(working) > 0:
		finding = tooOld.OnCard(card, "%s is too old for the %s", working[0], model.Name).Wanted("%s or newer", model.OldestTools)
	case shipped.TooNew(model):
		finding = tooNew.OnCard(card, "the mstflint of %s is too new for the %s", host.OS(), model.Name).Wanted("%s or older", model.NewestTools)
	case installHelps(card):
		finding = missing.OnCard(card, "%s has no firmware tool", host.Label()).Do("`ibwizard run mft` installs mstflint.")
	default:
		finding = missing.OnCard(card, "%s has no firmware tool that starts", host.Label()).As(steps.Warning, steps.Warn).
			Do("Install mstflint by hand, or give a package of it to --mft-archive.")
		if len(all) > 0 && all[0].Broken != "" {
			finding.Summary = text.F("%s has no firmware tool that starts (%s: %s)", host.Label(), path.Base(all[0].Config), all[0].Broken)
		} else if len(all) > 0 {
			finding.Summary = text.F("%s has no firmware tool that works (%s lacks %s)", host.Label(), all[0], probe.ConfigDatabase)
		}
	}
	if finding.Kind == tooNew && !offered.Fits(model) {
		finding = finding.Do("Its links and port modes need no tool. Only to read or burn its flash, use mstflint %s, the last for the %s.",
			model.NewestTools, model.Name)
	}
	for _, tools := range all {
		finding = finding.Saw("%s: %s%s", tools.Config, tools.Version, tools.Broken)
	}
	if len(archiveFor(env, host)) > 0 {
		finding.Status = steps.Todo
	}
	return finding
}

// offered is the download that is suggested: the last release for ConnectX-3.
var offered = probe.Toolset{Version: "4.25.1-11"}

func offerHelps(card *probe.Card) bool {
	_, served := card.Tools()
	return card.Flashable() && !served && card.Model.NewestTools != "" && offered.Fits(card.Model)
}

// Ask implements steps.Step.
func (Step) Ask(env steps.Env, result steps.Result) *steps.Question {
	if !env.Requested || optionArchive.Asked(env) || (!result.Has(tooNew) && !result.Has(tooOld)) {
		return nil
	}
	question := &steps.Question{
		Option: optionArchive.Name, Form: steps.TypeText, Title: text.T("Firmware tools to unpack: a file or an https address"),
		Help: text.T("They go into ibwizard's own folder. Leave it empty to go on without."),
	}
	if host := env.Hosts[0]; slices.ContainsFunc(env.Cards(), offerHelps) {
		self, _ := host.Self()
		arch := strings.Replace(self.Arch, "amd64", "x86_64", 1)
		kind := "rpm"
		if host.OS().Is("debian") {
			kind = "deb"
		}
		url := fmt.Sprintf("https://www.mellanox.com/downloads/MFT/mft-%s-%s-%s.tgz", offered.Version, arch, kind)
		question.Default = []string{url}
	}
	return question
}
