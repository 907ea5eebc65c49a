package engine

import (
	"context"

	"ibwizard/steps/engine/recipes"
)

// Recipes writes those of some topics, or else all, on a fresh look at the hosts.
func (e *Engine) Recipes(ctx context.Context, topics ...string) []recipes.Recipe {
	e.look(ctx)
	return recipes.Write(e.env(), topics...)
}
