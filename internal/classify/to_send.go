package classify

import (
	"github.com/reprise/reprise/internal/dossier"
)

// ToSend picks the one message that a replay would use: the latest that suits the flow's way of
// sending, or else the archived one. It is nil when there is none.
func ToSend(d *dossier.Dossier, p *Policy) *dossier.Message {
	suits := func(m *dossier.Message) bool {
		return m != nil && (!p.ViaQueue || m.CannotRequeue == "") && (!p.ViaHTTP || m.HasCommand)
	}
	for i := len(d.Failed) - 1; i >= 0; i-- {
		if suits(d.Failed[i]) {
			return d.Failed[i]
		}
	}
	if archived := archivedMessage(d); len(d.Failed) == 0 && suits(archived) {
		return archived
	}
	return nil
}

// archivedMessage is the last message that was sent for the key, unless it asked for another effect than the dossier's.
func archivedMessage(d *dossier.Dossier) *dossier.Message {
	archived := d.Past().Archived
	// A message of several items would be sent for this key alone, since nothing ties the others to it any more.
	if archived == nil || archived.Items > 1 || differ(d.Params, archived.Params) != "" {
		return nil
	}
	return archived
}
