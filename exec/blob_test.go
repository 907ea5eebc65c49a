package exec

import (
	"encoding/json"
	"testing"

	"ibwizard/exec/exectest/check"
)

func FuzzBlob(f *testing.F) {
	f.Add([]byte("{\x00\xff"))
	f.Fuzz(func(t *testing.T, content []byte) {
		var decoded Blob
		_ = json.Unmarshal(content, &decoded) // it may fail, but not panic
		encoded, err := json.Marshal(Blob(content))
		check.Must(t, err)
		check.Must(t, json.Unmarshal(encoded, &decoded))
		check.Equal(t, "content", string(decoded), string(content))
	})
}
