package dossier

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// Facts are digests of what a dossier showed at one moment. Decisions and plans are bound to them.
// They are stored, so what goes into them must not change between releases.
type Facts struct {
	Local    string `json:"local"`
	Provider string `json:"provider"` // "" when no effect was seen
}

// Facts digests the dossier. The states that mean "not done yet" count as one, so that
// reconcile's move from unknown to failed_retryable voids no decision or plan.
func (d *Dossier) Facts() Facts {
	local := []string{fmt.Sprintf("effect %q %q %d %q", d.Reference, d.Account, d.Amount.Minor, d.Amount.Currency)}
	if in := d.Intention; in != nil {
		state := State("open")
		if in.State.Final() {
			state = in.State
		}
		local = append(local, fmt.Sprintf("intention %s %q %d", state, in.ExternalID, in.TouchedAt.UnixMicro()))
	}
	for _, m := range d.Failed {
		local = append(local, fmt.Sprintf("message %q %d", m.Row(), m.FailedAt.UnixMicro()))
	}
	if replays := d.Past().Replays; replays > 0 {
		local = append(local, fmt.Sprintf("replays %d", replays))
	}
	var effects []string
	for _, e := range d.Answer.Effects {
		effects = append(effects, fmt.Sprintf("%q %s %d %q", e.ID, e.Evidence, e.Amount.Minor, e.Amount.Currency))
	}
	return Facts{Local: digest(local), Provider: digest(effects)}
}

func digest(lines []string) string {
	if len(lines) == 0 {
		return ""
	}
	slices.Sort(lines)
	sum := sha256.Sum256([]byte(strings.Join(lines, "\n")))
	return hex.EncodeToString(sum[:16])
}
