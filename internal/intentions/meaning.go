package intentions

import (
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Meaning is the state that a value of the state column stands for, or "".
func (m Mapping) Meaning(stored string) dossier.State {
	if m.Columns["state"].Kind == sqldb.KindBool && m.States[stored] == "" {
		stored = map[string]string{"t": "true", "f": "false"}[stored]
	}
	return m.States[strings.TrimRight(stored, " ")]
}
