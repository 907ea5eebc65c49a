package bundle

import "ibwizard/exec"

// A Dialect tells a Replay what this package cannot know: what the requests of one tool, device or folder mean.
type Dialect struct {
	Name string
	// Topic is the same for all requests about one thing. It is false for a request that is not the dialect's.
	Topic func(exec.Request) (string, bool)
	// Answer derives an answer from what was recorded on the request's topic, which may be nothing.
	Answer func(asked exec.Request, recorded []Reading) (exec.Response, bool)
	// Implied lists what follows from a recording without having been asked.
	Implied func(recorded []Reading) []Reading
}
