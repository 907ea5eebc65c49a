package opensm

import (
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
	"ibwizard/steps/system/services"
)

// flaw is one thing that opensm is told, and that keeps it from doing its work.
type flaw struct {
	kind    *steps.Kind
	summary string
	// line has no Number where the flaw is in no file.
	line probe.Line
	// edit mends the line, or else folder is to be made. With neither, only advice is left.
	edit           func(string) string
	folder, advice string
}

func (f flaw) mendable() bool { return f.folder != "" || (f.edit != nil && f.line.Number != 0) }

// against blames a setting, which is mended by taking it out.
func against(setting services.SMSetting, format string, args ...any) flaw {
	f := flaw{kind: misconfigured, summary: text.F(format, args...), line: setting.Line}
	f.advice = text.T("Take that option out of opensm's command line, and start opensm again.")
	if setting.InConfig {
		f.edit = func(line string) string { return "# " + line }
	} else if len(setting.Words) > 0 {
		f.edit = replacing(setting.Words, "")
	}
	return f
}

// replacing edits some words of a line, with any quotes that are theirs alone.
func replacing(words []string, with string) func(string) string {
	var patterns []string
	for _, word := range words {
		patterns = append(patterns, strings.ReplaceAll(`(?:"W"|'W'|W)`, "W", regexp.QuoteMeta(word)))
	}
	written := regexp.MustCompile(`(?:^|\s+|["'=])(` + strings.Join(patterns, `\s+`) + `)(?:$|[\s"'\\])`)
	return func(line string) string {
		at := written.FindStringSubmatchIndex(line)
		if at == nil {
			return line
		}
		before := line[:at[2]]
		if with == "" {
			before = strings.TrimRight(before, " \t")
		}
		return before + with + line[at[3]:]
	}
}

func spelled(setting services.SMSetting) string {
	if len(setting.Words) == 0 {
		return setting.Name + " " + setting.Value
	}
	return probe.WithoutOpenSMKeys(strings.Join(setting.Words, " "))
}

// blame words a finding's evidence and advice. One flaw that cannot be mended blocks it: a start would be in vain.
func blame(finding steps.Finding, host *probe.Host, flaws []flaw) steps.Finding {
	for i, f := range flaws {
		if i > 0 {
			finding = finding.Saw("%s", f.summary)
		}
		if f.line.Number != 0 {
			finding = finding.Saw("%s", services.Quoted(f.line))
		}
	}
	if i := slices.IndexFunc(flaws, func(f flaw) bool { return !f.mendable() }); i >= 0 {
		return finding.As(finding.Severity, steps.Blocked).Do("%s", flaws[i].advice)
	}
	if first := flaws[0]; first.folder != "" {
		return finding.Do("`ibwizard doctor --fix` makes %s on %s, and starts opensm.", first.folder, host.Label())
	}
	return finding.Do("`ibwizard doctor --fix` edits line %d of %s on %s.", flaws[0].line.Number, flaws[0].line.File, host.Label())
}

// planFlaws edits each file once, and lets systemd read its own again.
func planFlaws(host *probe.Host, flaws []flaw) (exec.Plan, error) {
	var plan exec.Plan
	var files, done []string
	edited := map[string][]string{}
	for _, f := range steps.Where(flaws, flaw.mendable) {
		file, id := f.line.File, f.line.String()+f.summary
		if slices.Contains(done, id) {
			continue
		}
		if done = append(done, id); f.folder != "" {
			plan = append(plan, exec.Do(text.F("make the folder %s", f.folder), "mkdir", "-p", f.folder)...)
			continue
		}
		if edited[file] == nil {
			content, err := host.Text(file)
			if err != nil {
				return nil, text.Errorf("cannot read %s: %w", file, err)
			}
			files, edited[file] = append(files, file), strings.Split(content, "\n")
		}
		if lines := edited[file]; f.line.Number <= len(lines) {
			lines[f.line.Number-1] = f.edit(lines[f.line.Number-1])
		}
	}
	for _, file := range files {
		write, err := host.PlanFile(file, strings.Join(edited[file], "\n"), 0o644)
		if err != nil {
			return nil, err
		}
		plan = append(plan, write...)
	}
	if slices.ContainsFunc(files, func(file string) bool { return strings.Contains(file, "/systemd/") }) {
		plan = append(plan, services.ReloadSystemd()...)
	}
	return plan, nil
}
