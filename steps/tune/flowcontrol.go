package tune

import (
	"errors"
	"strconv"

	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

var flowControlDiffers = &steps.Kind{
	Code: "flow-control-differs", Severity: steps.Warning, Status: steps.Warn, Rung: steps.RungTraffic, Aside: true,
	Symptom: "RoCE is slow or stalls under load.",
	Cause:   "One end asks for a pause that the other does not obey, so packets are dropped and sent again.",
	ByHand: "Give both ends the same, with `ethtool -A DEV rx on tx on` or `dcb pfc set dev DEV prio-pfc 3:on`. " +
		"If a switch lies between, each end has to match the switch instead.",
}

var pfcOnPriorities = text.Plural("PFC is on for priority %[2]s.", "PFC is on for priorities %[2]s.")

func judgeFlowControl(env steps.Env, result *steps.Result) {
	var roce []*probe.Port
	for _, port := range env.Ports {
		if flow, applies := port.FlowControl(); applies {
			roce = append(roce, port)
			result.Detail("%s", describeFlow(port, flow))
		}
	}
	for _, cable := range env.Map.Links(roce) {
		near, far := cable.Near, cable.Far.Port
		ours, _ := near.FlowControl()
		theirs, applies := far.FlowControl()
		// Several neighbours mean a switch, which has settings of its own for each end.
		if !applies || cable.Shared || !differ(ours, theirs) {
			continue
		}
		finding := flowControlDiffers.OnPort(near, "%s and %s differ in pause or PFC", near.Label(), far.Label()).Also(far).
			Saw("%s", describeFlow(near, ours)).Saw("%s", describeFlow(far, theirs))
		if env.Map.Sure(near) == nil {
			finding = finding.As(steps.Info, steps.OK).Saw("That these two share a cable is a guess.")
		}
		result.Find(finding)
	}
}

// differ compares only what was read at both ends. An end that only sends pauses suits one that only obeys them.
func differ(a, b probe.FlowControl) bool {
	knowsPFC := func(flow probe.FlowControl) bool {
		return flow.PFCErr == nil || errors.Is(flow.PFCErr, errors.ErrUnsupported)
	}
	if knowsPFC(a) && knowsPFC(b) && a.PFC != b.PFC {
		return true
	}
	return a.PauseErr == nil && b.PauseErr == nil && (a.Pause.TX != b.Pause.RX || a.Pause.RX != b.Pause.TX)
}

func describeFlow(port *probe.Port, flow probe.FlowControl) string {
	return text.F("%s: %s", port.Label(), text.Paragraph(describePause(flow), describePFC(flow)))
}

func describePause(flow probe.FlowControl) string {
	switch {
	case errors.Is(flow.PauseErr, errors.ErrUnsupported):
		return text.T("The driver has no setting for pause.")
	case flow.PauseErr != nil:
		return text.T("Pause could not be read.")
	case flow.Pause.RX && flow.Pause.TX:
		return text.T("Pause is on.")
	case flow.Pause.RX:
		return text.T("Pause is obeyed, and not sent.")
	case flow.Pause.TX:
		return text.T("Pause is sent, and not obeyed.")
	}
	return text.T("Pause is off.")
}

func describePFC(flow probe.FlowControl) string {
	var priorities []string
	for _, priority := range flow.Priorities() {
		priorities = append(priorities, strconv.Itoa(priority))
	}
	switch {
	case errors.Is(flow.PFCErr, errors.ErrUnsupported):
		return text.T("The driver has no setting for PFC.")
	case flow.PFCErr != nil:
		return text.T("PFC could not be read.")
	case len(priorities) == 0:
		return text.T("PFC is off.")
	}
	return pfcOnPriorities.F(len(priorities), text.List(priorities))
}
