package configfile

import (
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"ibwizard/exec"
	"ibwizard/exec/text"
)

// Join puts one plan after another. Each was made from the files as they are now, so two writes of a file become one.
// It reports false, and gives the first plan alone, where both change the same lines.
func Join(first, second exec.Plan) (exec.Plan, bool) {
	joined := slices.Clone(first)
	for _, change := range second {
		later, isWrite := change.Op.(exec.WriteFile)
		i := slices.IndexFunc(joined[:len(first)], func(other exec.Change) bool {
			write, ok := other.Op.(exec.WriteFile)
			return isWrite && ok && other.Host == change.Host && write.Path == later.Path
		})
		if i < 0 {
			joined = append(joined, change)
			continue
		}
		write, base := joined[i].Op.(exec.WriteFile), textOf(later.Before)
		edits, fit := udiff.Merge(udiff.Lines(base, string(write.Content)), udiff.Lines(base, string(later.Content)))
		merged, err := udiff.Apply(base, edits)
		if !fit || err != nil {
			return first, false
		}
		write.Content = exec.Blob(merged)
		joined[i].Op, joined[i].Note = write, text.Paragraph(joined[i].Note, change.Note)
		joined[i].Saves, joined[i].Cuts = slices.Concat(joined[i].Saves, change.Saves), slices.Concat(joined[i].Cuts, change.Cuts)
	}
	return joined, true
}
