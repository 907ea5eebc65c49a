package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"ibwizard/exec"
	"ibwizard/exec/local"
	"ibwizard/exec/peer"
	"ibwizard/steps"
	"ibwizard/steps/engine"
	"ibwizard/steps/engine/guard"
)

// hiddenCommands are those by which the binary runs itself, and the man page for packaging.
func (a *App) hiddenCommands(root *cobra.Command) []*cobra.Command {
	if a.simulated {
		return nil
	}
	hidden := []*cobra.Command{
		command(exec.JobCommand, "", 1, 1, func(ctx context.Context, args []string) error { return local.RunJob(ctx, args[0]) }),
		command(peer.ServeCommand, "", 0, 0, func(ctx context.Context, _ []string) error {
			_, err := fmt.Fprintln(a.Out, peer.Greeting, "ready")
			return errors.Join(err, peer.Serve(ctx, a.Machine, a.In, a.Out))
		}),
		command(guard.RevertCommand, "", 0, 0, func(ctx context.Context, _ []string) error {
			a.flags.yes = true
			consents := steps.MayDisconnect.Is(true).Over(steps.MayRestart.Is(true)).Over(steps.MayCutCluster.Is(true))
			return a.with(ctx, a.config(), consents, func(e *engine.Engine) error { return e.Revert(ctx) })
		}),
		command("man", "", 0, 0, func(context.Context, []string) error {
			_, err := fmt.Fprint(a.Out, manPage(root, a.Version))
			return err
		}),
	}
	for _, cmd := range hidden {
		cmd.Hidden = true
	}
	return hidden
}
