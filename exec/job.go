package exec

import (
	"path"
	"strconv"
	"strings"
	"time"
)

// JobCommand is the hidden command under which this binary runs a job.
const JobCommand = "__job"

// ThisProgram, as the first word of a job's command, runs this binary, even after its file is gone.
const ThisProgram = "/proc/self/exe"

// Job is a command that outlives the wizard, its terminal and its connection.
type Job struct {
	Name    string  `json:"name"`
	Title   string  `json:"title"`
	Command Command `json:"command"`
	// Prompt is how the command's questions end. Agree has a regular expression for each question to answer
	// with yes, matched against the output since the last one. Every other question is declined.
	Prompt string   `json:"prompt,omitempty"`
	Agree  []string `json:"agree,omitempty"`
	// Exclusive jobs are followed to their end, and keep every other change, and a shutdown, away meanwhile.
	Exclusive bool `json:"exclusive,omitempty"`
}

// Shell implements Op.
func (j Job) Shell() string { return j.Command.Shell() }

// FollowJob shows a job's output until it ends.
type FollowJob struct{ Name string }

// Shell implements Op.
func (f FollowJob) Shell() string { return Quote("tail", "-f", jobOutput(f.Name)) }

// JobRecord is a job as stored.
type JobRecord struct {
	Job     Job       `json:"job"`
	BootID  string    `json:"boot_id"`
	Started time.Time `json:"started"`
	PID     int       `json:"pid,omitempty"`
	// Result is nil until the job ends, and for ever if the host died under it.
	Result *Output `json:"result,omitempty"`
	// Running is read from the host, never stored.
	Running bool `json:"-"`
}

// jobStartLimit is how long a job may take to note its process id.
const jobStartLimit = 20 * time.Second

// JobFile is the name of a job's record, for Load and Save.
func JobFile(name string) string { return "jobs/" + name + ".json" }

func jobOutput(name string) string { return StateDir + "/jobs/" + name + ".log" }

// ReadJob tells whether a job runs, or how it ended.
func ReadJob(view View, name string) (JobRecord, error) {
	record, err := Load[JobRecord](view, JobFile(name))
	if err != nil || record.Result != nil || record.BootID != view.BootID() {
		return record, err
	}
	if record.PID == 0 {
		info, _ := view.Info(path.Join(StateDir, JobFile(name)))
		record.Running = info.Age < jobStartLimit
		return record, nil
	}
	cmdline, _ := view.Text("/proc/" + strconv.Itoa(record.PID) + "/cmdline")
	if strings.Contains(cmdline, JobCommand+"\x00"+name+"\x00") {
		record.Running = true
		return record, nil
	}
	// It may have ended between the two reads.
	return Load[JobRecord](view.Live(), JobFile(name))
}

// ExclusiveJob returns the running job that bars other changes, if there is one.
func ExclusiveJob(view View) (JobRecord, bool) {
	for _, file := range view.Glob(StateDir + "/jobs/*.json") {
		record, err := ReadJob(view, strings.TrimSuffix(path.Base(file), ".json"))
		if err == nil && record.Running && record.Job.Exclusive {
			return record, true
		}
	}
	return JobRecord{}, false
}
