package replay

import (
	"ibwizard/exec"
	"ibwizard/exec/bundle"
	"ibwizard/probe/fabric"
)

// packetTopic is what a management packet asks: from which port, of which node, for which attribute.
func packetTopic(request exec.Request) (string, bool) {
	if request.Exchange == nil {
		return "", false
	}
	question, known := fabric.Question(request.Exchange.Message)
	return request.Subject + " " + question, known
}

func answerPacket(asked exec.Request, recorded []bundle.Reading) (exec.Response, bool) {
	if len(recorded) == 0 {
		return exec.Response{}, false
	}
	response := recorded[0].Response
	response.Data = fabric.ReplyTo(asked.Exchange.Message, response.Data)
	return response, true
}
