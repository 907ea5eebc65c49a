package peer

import (
	"encoding/json"
	"errors"
	"reflect"
	"sync"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// message is one line between a Machine and Serve. Both ends are the same build, so it needs no version.
type message struct {
	ID int `json:"id"`

	Request *exec.Request   `json:"request,omitempty"`
	OpType  string          `json:"op_type,omitempty"`
	Op      json.RawMessage `json:"op,omitempty"`
	Cancel  bool            `json:"cancel,omitempty"`

	Line     *exec.Line     `json:"line,omitempty"`
	Response *exec.Response `json:"response,omitempty"`
}

func decodeOp(m message) (exec.Op, error) {
	for _, op := range []exec.Op{
		exec.Command{}, exec.WriteFile{}, exec.RemoveFile{}, exec.CopyIn{}, exec.SetAttribute{}, exec.Netlink{},
		exec.Download{}, exec.Unpack{}, exec.Job{}, exec.FollowJob{}, exec.Lock{}, exec.Opening{},
	} {
		if kind := reflect.TypeOf(op); kind.Name() == m.OpType {
			value := reflect.New(kind)
			err := json.Unmarshal(m.Op, value.Interface())
			return value.Elem().Interface().(exec.Op), err
		}
	}
	return nil, text.Errorf("operation %q: %w", m.OpType, errors.ErrUnsupported)
}

// sender lets many goroutines write whole messages.
type sender struct {
	mutex   sync.Mutex
	encoder *json.Encoder
}

func (s *sender) send(m message) error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.encoder.Encode(m)
}
