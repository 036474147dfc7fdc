package intentions

import (
	"strings"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/sqldb"
)

// Meaning is the state that a value of the state column stands for, or "".
func (m Mapping) Meaning(stored string) dossier.State {
	return m.States[spelling(stored, m.Columns["state"], m.States)]
}

// spelling is a value of the state column as "states" would list it.
func spelling(stored string, column sqldb.Column, states map[string]dossier.State) string {
	if column.Kind == sqldb.KindBool && states[stored] == "" {
		return map[string]string{"t": "true", "f": "false"}[stored]
	}
	return strings.TrimRight(stored, " ") // a CHAR column pads its values
}
