package state

import (
	"path"
	"strconv"
	"strings"
	"time"

	"ibwizard/exec"
)

// JobRecord is a job as stored.
type JobRecord struct {
	Job     exec.Job  `json:"job"`
	BootID  string    `json:"boot_id"`
	Started time.Time `json:"started"`
	PID     int       `json:"pid,omitempty"`
	// Result is nil until the job ends, and for ever if the host died under it.
	Result *exec.Output `json:"result,omitempty"`
	// Running is read from the host, never stored.
	Running bool `json:"-"`
}

// JobStartLimit is how long a job may take to note its process id.
const JobStartLimit = 20 * time.Second

// JobFile is the name of a job's record, for Load and Save.
func JobFile(name string) string { return "jobs/" + name + ".json" }

// JobOutput is the path of the file that a job prints to.
func JobOutput(name string) string { return Dir + "/jobs/" + name + ".log" }

// ReadJob tells whether a job runs, or how it ended.
func ReadJob(view exec.View, name string) (JobRecord, error) {
	record, err := Load[JobRecord](view, JobFile(name))
	if err != nil || record.Result != nil || record.BootID != view.BootID() {
		return record, err
	}
	if record.PID == 0 {
		info, _ := view.Info(path.Join(Dir, JobFile(name)))
		record.Running = info.Age < JobStartLimit
		return record, nil
	}
	cmdline, _ := view.Text("/proc/" + strconv.Itoa(record.PID) + "/cmdline")
	if strings.Contains(cmdline, exec.JobCommand+"\x00"+name+"\x00") {
		record.Running = true
		return record, nil
	}
	// It may have ended between the two reads.
	return Load[JobRecord](view.Live(), JobFile(name))
}

// ExclusiveJob returns the running job that bars other changes, if there is one.
func ExclusiveJob(view exec.View) (JobRecord, bool) {
	for _, file := range view.Glob(Dir + "/jobs/*.json") {
		record, err := ReadJob(view, strings.TrimSuffix(path.Base(file), ".json"))
		if err == nil && record.Running && record.Job.Exclusive {
			return record, true
		}
	}
	return JobRecord{}, false
}

// Follow is the operation that shows a job's output until it ends.
func Follow(name string) exec.FollowJob { return exec.FollowJob{Name: name, Output: JobOutput(name)} }
