package bandwidth

import (
	"time"

	"ibwizard/exec/text"
)

var (
	minutesAgo = text.Plural("measured %d minute ago", "measured %d minutes ago")
	hoursAgo   = text.Plural("measured %d hour ago", "measured %d hours ago")
	daysAgo    = text.Plural("measured %d day ago", "measured %d days ago")
)

// age says how old a stored result is.
func age(measured, now time.Time) string {
	const day = 24 * time.Hour
	switch elapsed := now.Sub(measured); {
	case elapsed < -time.Minute: // the clock has been set back since
		return text.F("measured on %s", measured.Format(time.DateOnly))
	case elapsed < time.Minute:
		return text.T("measured less than a minute ago")
	case elapsed < time.Hour:
		return minutesAgo.F(int(elapsed / time.Minute))
	case elapsed < day:
		return hoursAgo.F(int(elapsed / time.Hour))
	default:
		return daysAgo.F(int(elapsed / day))
	}
}
