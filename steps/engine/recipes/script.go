package recipes

import (
	"fmt"
	"maps"
	"strings"

	"ibwizard/exec"
	"ibwizard/exec/text"
	"ibwizard/steps/system/packages"
)

// words fill the {names} in a script's lines. Each is quoted already.
type words map[string]string

// script collects one host's part.
// Its lines run in a subshell: an error then stops them without closing the user's shell, and no tool eats pasted input.
type script struct {
	link         link
	far          bool
	words        words
	head, body   []string
	takingItBack []string
}

// comment cleans the text, since a line break in a name would end the comment.
func comment(sentence string) string { return "# " + text.Clean(sentence) }

func (l link) script(far bool, job string, own words) *script {
	s := &script{link: l, far: far, words: l.words()}
	maps.Copy(s.words, own)
	heading := text.F("On this host, %s: %s", l.near.port.Host().Hostname(), job)
	switch {
	case far && l.far.port == nil:
		heading = text.F("On the far host: %s", job)
	case far:
		heading = text.F("On the far host, %s: %s", l.far.port.Host().Label(), job)
	}
	s.head = []string{comment("==== " + heading)}
	s.stopUnless(s.isOwnHost(), text.T("Skipped: that part is for the other host."), 0)
	return s
}

// words has the addresses. A bracketed one can stand before a colon.
func (l link) words() words {
	near, far := l.near.address.Addr().String(), l.far.address.Addr().String()
	w := words{"near": near, "far": far}
	if l.far.port == nil {
		w["far"] = `"$FAR_ADDRESS"`
	}
	for _, name := range []string{"near", "far"} {
		if w["["+name+"]"] = w[name]; l.ipv6() {
			w["["+name+"]"] = fmt.Sprintf(`"[%s]"`, strings.Trim(w[name], `"`))
		}
	}
	return w
}

// isOwnHost goes by the address where there is one, since hosts often share a name.
func (s *script) isOwnHost() string {
	e, wanted := s.link.near, !s.far
	if s.far && s.link.far.port != nil {
		e, wanted = s.link.far, true
	}
	if e.address.IsValid() {
		return fmt.Sprintf(`[ %s "$(ip -o address show to %s)" ]`, pick(wanted, "-n", "-z"), e.address.Addr())
	}
	return fmt.Sprintf(`[ "$(uname -n)" %s %s ]`, pick(wanted, "=", "!="), exec.Quote(e.port.Host().Hostname()))
}

func pick(first bool, a, b string) string {
	if first {
		return a
	}
	return b
}

// choose starts the part with what the user may change.
func (s *script) choose(assignments string, help ...string) {
	for _, sentence := range help {
		s.head = append(s.head, comment(sentence))
	}
	s.head = append(s.head, assignments)
}

func (s *script) fill(lines string) []string {
	var pairs []string
	for name, word := range s.words {
		pairs = append(pairs, "{"+name+"}", word)
	}
	return strings.Split(strings.NewReplacer(pairs...).Replace(strings.TrimSpace(lines)), "\n")
}

func (s *script) run(lines string) { s.body = append(s.body, s.fill(lines)...) }

func (s *script) explain(sentence string) { s.body = append(s.body, comment(sentence)) }

func (s *script) stopUnless(test, sentence string, exitCode int) {
	s.body = append(s.body, fmt.Sprintf("%s || { echo %s; exit %d; }", test, exec.Quote(sentence), exitCode))
}

// needFar stops the part until the user has set a variable, if there is no peer to ask.
func (s *script) needFar(variable, sentence string) {
	if s.link.far.port == nil {
		s.stopUnless(fmt.Sprintf(`[ -n "${%s:-}" ]`, variable), sentence, 1)
	}
}

func (s *script) needFarAddress() {
	s.needFar("FAR_ADDRESS", text.F("Set FAR_ADDRESS to the address of the far host in %s.", s.link.near.address.Masked()))
}

// tool is a program, with its packages on Debian and, if they work as installed, on Red Hat.
type tool struct{ program, debian, redHat string }

// install leaves the job to the user on a system that is not known.
func (s *script) install(t tool) {
	s.installUnless(fmt.Sprintf("command -v %s >/dev/null", t.program), t)
}

func (s *script) installUnless(test string, t tool) {
	var manager packages.Manager
	e := s.link.near
	if s.far {
		e = s.link.far
	}
	if e.port != nil {
		manager, _ = packages.ManagerOf(e.port.Host())
	}
	switch {
	case manager.Program == "apt-get":
		// One repository that fails, as Proxmox's does without a subscription, fails the update.
		s.run(fmt.Sprintf("%s || { apt-get update || true; apt-get install -y --no-remove %s; }", test, t.debian))
	case (manager.Program == "dnf" || manager.Program == "yum") && t.redHat != "":
		s.run(fmt.Sprintf("%s || %s install -y %s", test, manager.Program, t.redHat))
	default:
		s.stopUnless(test, text.F("Install %s first; Debian has it in %s.", t.program, t.debian), 1)
	}
}

// takeBack gives the lines that end it all, as comments.
func (s *script) takeBack(sentence, lines string) {
	s.takingItBack = []string{comment(sentence)}
	for _, line := range s.fill(lines) {
		s.takingItBack = append(s.takingItBack, "#   "+line)
	}
}

func (s *script) part() Part {
	part := Part{Far: s.far, Lines: append(s.head, "( set -eu")}
	if s.far && s.link.far.port != nil {
		part.Peer = s.link.far.port.Host().Name()
	}
	for _, line := range s.body {
		part.Lines = append(part.Lines, "  "+line)
	}
	part.Lines = append(append(part.Lines, ")"), s.takingItBack...)
	return part
}
