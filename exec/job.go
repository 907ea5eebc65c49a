package exec

import (
	"regexp"
	"slices"
	"strings"

	"ibwizard/exec/text"
)

// JobCommand is the hidden command under which this binary runs a job.
const JobCommand = "__job"

// ThisProgram, as the first word of a job's command, runs this binary, even after its file is gone.
const ThisProgram = "/proc/self/exe"

// Job is a command that outlives the wizard, its terminal and its connection.
type Job struct {
	Name string `json:"name"`
	// Title names the job to systemd, and Says to people.
	Title   string      `json:"title"`
	Says    text.Phrase `json:"says,omitzero"`
	Command Command     `json:"command"`
	// Prompt is how the command's questions end. Agree has a regular expression for each question to answer
	// with yes, matched against the output since the last one, without its progress lines.
	// Every other question is declined.
	Prompt string   `json:"prompt,omitempty"`
	Agree  []string `json:"agree,omitempty"`
	// Exclusive jobs are followed to their end, and keep every other change, and a shutdown, away meanwhile.
	Exclusive bool `json:"exclusive,omitempty"`
}

// Label names the job in a sentence.
func (j Job) Label() string { return j.Says.Or(j.Title) }

// Shell implements Op.
func (j Job) Shell() string { return j.Command.Shell() }

// FollowJob shows a job's output until it ends.
type FollowJob struct{ Name, Output string }

// Shell implements Op.
func (f FollowJob) Shell() string { return Quote("tail", "-f", f.Output) }

var overwritten = regexp.MustCompile(`[^\n]*\r([^\r\n])`)

// WithoutProgress drops what a carriage return has replaced, and with it the escape that erases the line.
func WithoutProgress(output string) string { return overwritten.ReplaceAllString(output, "$1") }

// Answerer replies to a job's questions. It agrees to each expected one once.
type Answerer struct {
	Job   Job
	heard string
}

// Hear takes more output, and returns the line to send, if a question is open.
func (a *Answerer) Hear(output string) string {
	// A progress line can be redrawn for longer than the limit, which would then cut into it.
	a.heard = WithoutProgress(a.heard + output)
	a.heard = a.heard[max(0, len(a.heard)-maxLineLength):]
	if a.Job.Prompt == "" || !strings.HasSuffix(a.heard, a.Job.Prompt) {
		return ""
	}
	question := a.heard
	a.heard = ""
	for i, pattern := range a.Job.Agree {
		if expected, _ := regexp.MatchString(pattern, question); expected {
			a.Job.Agree = slices.Delete(slices.Clone(a.Job.Agree), i, i+1)
			return "y\n"
		}
	}
	return "n\n"
}
