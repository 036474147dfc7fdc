package change

import (
	"slices"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/preview"
)

func TestAWaveIsBoundedByBytes(t *testing.T) {
	for size, want := range map[int32]int{2 << 10: 40, 15 << 20: 2, 40 << 20: 1} {
		message := &dossier.Message{Size: size}
		queued := dossier.Dossier{Failed: []*dossier.Message{message}}
		archived := dossier.Dossier{History: &dossier.History{Archived: message}}
		for _, d := range []dossier.Dossier{queued, archived} {
			changes := slices.Repeat([]Change{{Case: &preview.Case{Dossier: d}}}, 40)
			if got := len(Fit(changes)); got != want {
				t.Errorf("40 messages of %d bytes: a wave of %d, want %d", size, got, want)
			}
		}
	}
}
