package exec

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"unicode/utf8"
)

// Blob is bytes that stay readable in JSON when they are text, and whole when they are not.
type Blob []byte

type binaryBlob struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (b Blob) MarshalJSON() ([]byte, error) {
	if b.IsText() {
		return json.Marshal(string(b))
	}
	return json.Marshal(binaryBlob{b})
}

// UnmarshalJSON implements json.Unmarshaler.
func (b *Blob) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("{")) {
		var binary binaryBlob
		err := json.Unmarshal(data, &binary)
		*b = binary.Base64
		return err
	}
	var text string
	err := json.Unmarshal(data, &text)
	*b = Blob(text)
	return err
}

// IsText reports valid UTF-8 without a NUL.
func (b Blob) IsText() bool { return utf8.Valid(b) && bytes.IndexByte(b, 0) < 0 }

// SHA256 is the hash in lower-case hex.
func (b Blob) SHA256() string {
	sum := sha256.Sum256(b)
	return hex.EncodeToString(sum[:])
}
