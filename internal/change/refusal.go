package change

import (
	"fmt"

	"github.com/reprise/reprise/internal/audit"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

// refusal says why a case's verdict does not allow a change, or returns "". Callers choose their
// changes by the same verdicts, so this matters only when one of them is wrong.
func refusal(intent audit.Intent, c *preview.Case) string {
	verdict := c.Verdict
	isSend := intent.Action == audit.Send
	switch {
	case !isSend && intent.Via != "":
		return fmt.Sprintf("the action %q sends nothing", intent.Action)
	case isSend && verdict.Class != dossier.Replayable:
		return fmt.Sprintf("only a replayable dossier is sent, and this one is %s (%s)", verdict.Class, verdict.Code)
	case isSend && (c.Flow.Replay == nil || intent.Via != c.Flow.Replay.Via):
		return `a dossier is sent only as its flow's "replay" says`
	case isSend && resumes(verdict.Code) && c.State() != dossier.Succeeded && intent.State != dossier.Succeeded:
		return "its effect is done, so it is sent only if its row says succeeded"
	case isSend && intent.Decision != nil:
		return "a send records no decision"
	case intent.Action == audit.Converge && verdict.Class != dossier.Converged:
		return fmt.Sprintf("only a converged dossier is closed as done, and this one is %s (%s)", verdict.Class, verdict.Code)
	case intent.Action == audit.Converge && intent.Close && c.OwesFinish():
		return `its messages stay until the flow's "finish" has ended well`
	case intent.Finish != "" && (intent.Action != audit.Converge || !c.OwesFinish() || !c.Flow.Finish.Calls()):
		return `"finish" is called only for a confirmed effect, in a flow that finishes by a call`
	case intent.Finish != "" && classify.FinishWait(&c.Dossier, &c.Flow.Policy, c.At) > 0:
		return FinishWaits(classify.FinishWait(&c.Dossier, &c.Flow.Policy, c.At))
	case intent.Action == audit.Release && verdict.Evidence != dossier.Absent && !c.Flow.Local():
		return fmt.Sprintf("the application may try again only if the effect is absent, and it is %s", verdict.Evidence)
	case intent.Action == audit.Finalise && verdict.Evidence != dossier.Refused:
		return fmt.Sprintf("only a refusal is recorded as final, and the effect is %s", verdict.Evidence)
	}
	return ""
}
