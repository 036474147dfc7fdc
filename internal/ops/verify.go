package ops

import (
	"context"
	"regexp"
	"strings"

	"github.com/reprise/reprise/internal/audit"
)

var headPattern = regexp.MustCompile(`^([0-9a-f]{64})?$`)

// Verify checks the journal and the archive. head, if not empty, is an earlier head that must still be in the chain.
func (o *Ops) Verify(ctx context.Context, head string) (audit.Verification, error) {
	head = strings.ToLower(strings.TrimSpace(head))
	if !headPattern.MatchString(head) {
		return audit.Verification{}, Refusal("--head takes the 64 hexadecimal digits that an earlier verify printed")
	}
	return o.Journal().Verify(ctx, head)
}
