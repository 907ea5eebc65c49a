package system

import (
	"slices"
	"time"

	"ibwizard/exec"
	"ibwizard/exec/state"
	"ibwizard/exec/text"
	"ibwizard/probe"
	"ibwizard/steps"
)

// loadedBurns has the stamp of each burn whose card an action has restarted with success.
type loadedBurns []string

// burnStamp tells one burn from any other. It is empty unless the card was burned during this boot.
func burnStamp(card *probe.Card) string {
	job, burned := card.BurnOfThisBoot()
	if !burned {
		return ""
	}
	return job.Job.Name + " " + job.Started.UTC().Format(time.RFC3339Nano) + "\n"
}

func loadedBurnFile(card *probe.Card) string {
	return state.Dir + "/jobs/" + card.BurnJob() + ".loaded"
}

// RestartedSinceBurn reports that ibwizard has restarted the card since its last burn. The card itself cannot tell.
func RestartedSinceBurn(card *probe.Card) bool {
	noted, err := card.Host.Text(loadedBurnFile(card))
	return err == nil && noted == burnStamp(card)
}

// noteLoadedBurns comes a round after the restart, since that may have failed.
func noteLoadedBurns(env steps.Env) exec.Plan {
	var plan exec.Plan
	for _, card := range env.Cards() {
		if stamp := burnStamp(card); slices.Contains(*steps.Noted[loadedBurns](env), stamp) {
			note, _ := card.Host.PlanFile(loadedBurnFile(card), stamp, 0o644) // without the note, a reboot is asked for
			plan = append(plan, note...)
		}
	}
	for i := range plan {
		plan[i].Title, plan[i].Passive = text.T("note that the card has loaded its flash"), true
	}
	return plan
}
