package services

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/probe"
)

// SMSetting is one thing that opensm is told.
type SMSetting struct {
	probe.OpenSMOption
	// Line is where it is written; its Number is 0 where that is not known.
	Line probe.Line
	// Words are those of an option, as written. A line of opensm.conf has none.
	Words    []string
	InConfig bool
}

// SMSetup is all that one opensm is told: its opensm.conf, and over that its command line.
type SMSetup struct {
	Settings []SMSetting
	// Unit is empty for the setup of a running process.
	Unit probe.Unit
	// Direct is true where the unit's own command is opensm, and not a script that starts it.
	Direct                          bool
	ConfigFile, Partitions, LogFile string
}

// Setting finds the one that counts; it is empty where opensm keeps its default.
func (s SMSetup) Setting(name string) SMSetting {
	for _, setting := range slices.Backward(s.Settings) {
		if setting.Name == name && !setting.Unknown {
			return setting
		}
	}
	return SMSetting{}
}

// ProcessOn finds the opensm that serves a port; its PID is 0 if there is none.
func (s SMService) ProcessOn(port *probe.Port) probe.OpenSM {
	processes, _ := s.Host.OpenSMs()
	for _, process := range processes {
		if s.PortOf(process) == port {
			return process
		}
	}
	return probe.OpenSM{}
}

// Running is the setup of a process, with its files as they are now.
func (s SMService) Running(process probe.OpenSM) SMSetup {
	return s.setupOf(probe.WordsOf(probe.Line{}, strings.Join(process.Args, " ")))
}

// AtNextStart is the setup that a port's unit would give opensm.
func (s SMService) AtNextStart(port *probe.Port) SMSetup {
	process := s.ProcessOn(port)
	unit := s.Host.Unit(cmp.Or(process.Unit, s.UnitFor(port.GUID)))
	words, direct := argumentsIn(unit)
	if !direct && s.Host.OFED().Installed {
		options, line := s.Host.ShellVariable(probe.OpenSMSysconfig, "OPTIONS")
		words = probe.WordsOf(line, options)
	}
	setup := s.setupOf(words)
	if !direct && len(words) == 0 && process.Unit != "" {
		setup = s.Running(process)
	}
	setup.Unit, setup.Direct = unit, direct
	return setup
}

// argumentsIn finds what follows opensm in a unit's command, which may be a shell's.
func argumentsIn(unit probe.Unit) ([]probe.Word, bool) {
	for _, command := range slices.Backward(unit.Commands) {
		words, whole := unit.Words(command)
		program := slices.IndexFunc(words, func(word probe.Word) bool { return path.Base(word.Text) == "opensm" })
		if program < 0 || !whole {
			continue
		}
		inShell := func(word probe.Word) bool { return strings.ContainsAny(word.Text, ";&|<>`(") }
		if slices.ContainsFunc(words, inShell) {
			continue
		}
		return words[program+1:], true
	}
	return nil, false
}

func (s SMService) setupOf(words []probe.Word) SMSetup {
	args := make([]string, len(words))
	for i, word := range words {
		args[i] = word.Text
	}
	var setup SMSetup
	for _, option := range probe.ParseOpenSMArguments(args) {
		setup.Settings = append(setup.Settings, placed(option, words[option.First:][:option.Count]))
	}
	setup.ConfigFile = setup.file("config", s.Options)
	var inConfig []SMSetting
	for _, line := range s.Host.OpenSMConfig(setup.ConfigFile) {
		inConfig = append(inConfig, SMSetting{OpenSMOption: probe.ParseOpenSMConfigLine(line.Text), Line: line, InConfig: true})
	}
	setup.Settings = append(inConfig, setup.Settings...)
	setup.Partitions, setup.LogFile = setup.file("partition_config_file", s.Partitions), setup.file("log_file", "/var/log/opensm.log")
	return setup
}

func (s SMSetup) file(name, usual string) string {
	if value := s.Setting(name).Value; value != "" && value != "(null)" {
		return value
	}
	return usual
}

// placed gives an option its line, and its words if they are all in that line.
func placed(option probe.OpenSMOption, words []probe.Word) SMSetting {
	setting := SMSetting{OpenSMOption: option}
	for _, word := range words {
		if setting.Line = words[0].Line; word.Line != setting.Line {
			setting.Words = nil
			break
		}
		setting.Words = append(setting.Words, word.Written)
	}
	return setting
}

// ChangedSince reports a file that was written or removed after a process had started, and how long ago.
func ChangedSince(host *probe.Host, process probe.OpenSM, file string) (ago time.Duration, changed bool) {
	// The kernel gives the start of a process to a second.
	const unsure = 2 * time.Second
	info, err := host.Info(file)
	if exec.Missing(err) {
		info, err = host.Info(path.Dir(file))
	}
	return info.Age, err == nil && info.Age > 0 && info.Age+unsure < process.Age
}

// Quoted is a line as evidence, without the fabric's passwords.
func Quoted(line probe.Line) string { return probe.WithoutOpenSMKeys(line.String()) }

// CommandLine is a process as evidence, without the fabric's passwords.
func CommandLine(process probe.OpenSM) string {
	line := probe.WithoutOpenSMKeys(text.Clean(strings.Join(process.Args, " ")))
	return text.F("process %d runs as `opensm %s`", process.PID, line)
}
