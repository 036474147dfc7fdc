package draft

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/form"
	"github.com/reprise/reprise/internal/sqldb"
)

// Question is what the database cannot say.
type Question = form.Question

// Gap is a value that the file leaves to be filled in.
type Gap = form.Gap

// Draft is a configuration file.
type Draft struct {
	Text string
	Gaps []Gap
	// Unset lists the variables that the file names and the environment lacks.
	Unset []string
}

// writer writes the file from top to bottom, and remembers the answers that later parts need.
type writer struct {
	*Survey
	form.Page
	// provider is the answer to that question: a type, "none", or "" for a gap.
	provider string
	zone     *time.Location
	bindings []binding
	// guessedTable says that nothing showed, and nobody said, which table holds the intentions.
	guessedTable bool
}

// Write drafts the file for the database at databaseURL, asking as it goes.
func (s *Survey) Write(ctx context.Context, databaseURL string, ask form.Ask) (Draft, error) {
	w := &writer{Survey: s, Page: form.Page{Ask: ask}}
	if s.app == nil {
		w.offerTables()
	}
	w.bindings = s.bind()
	w.Lines(`# Written by "reprise init" from what the database holds. Read it, then run "reprise doctor".
# "reprise init --schema" prints a JSON Schema of every key, for your editor.
version: 1`)
	w.Line("database: %s", databaseSetting(databaseURL))
	if s.db.Dialect() == sqldb.MySQL {
		w.Comment(`The journal needs PostgreSQL. "embedded" keeps it in a folder beside this file, ` +
			"for operators who share one machine; otherwise give a postgres:// URL.")
		w.Line("journal: embedded")
	}
	if s.app == nil {
		w.askZone(w.zonelessColumns())
		w.providers(ctx)
		w.Line("")
		w.Under("flows:", w.flow)
	} else if err := w.application(); err != nil {
		return Draft{}, err
	}
	return Draft{Text: w.Text(), Gaps: w.Gaps(), Unset: unsetVariables(w.Text())}, nil
}

// variableInUse matches a ${VARIABLE} that is neither in a comment nor escaped.
var variableInUse = regexp.MustCompile(`(?m)^[^#\n]*[^$\n]\$\{(\w+)\}`)

func unsetVariables(text string) []string {
	var unset []string
	for _, match := range variableInUse.FindAllStringSubmatch(text, -1) {
		if name := match[1]; os.Getenv(name) == "" && !slices.Contains(unset, name) {
			unset = append(unset, name)
		}
	}
	return unset
}

// databaseSetting is the URL itself only when it holds no secret, and no variable holds it.
func databaseSetting(raw string) string {
	exported := os.Getenv("DATABASE_URL")
	switch {
	case exported == raw:
		return "${DATABASE_URL}"
	case !mayHoldSecret(raw):
		return form.Scalar(raw)
	case exported == "":
		return "${DATABASE_URL}"
	}
	// DATABASE_URL names another database, or another role.
	return "${REPRISE_DATABASE_URL}"
}

// harmlessParameters are the parameters of a URL that hold no secret.
var harmlessParameters = []string{
	"host", "port", "user", "unix_socket", "sslmode", "tls", "serverVersion", "charset", "search_path",
}

func mayHoldSecret(raw string) bool {
	parsed, err := url.Parse(raw)
	if err != nil || parsed.Fragment != "" {
		return true
	}
	query, err := url.ParseQuery(parsed.RawQuery)
	if err != nil {
		return true
	}
	for name := range query {
		if !slices.Contains(harmlessParameters, name) {
			return true
		}
	}
	_, hasPassword := parsed.User.Password()
	return hasPassword
}

// checkZone refuses what the configuration would.
func checkZone(name string) error {
	if _, err := time.LoadLocation(name); err != nil || name == "Local" {
		return fmt.Errorf("%q is not a time zone; write an IANA name such as Europe/Paris or UTC", name)
	}
	return nil
}

// askZone asks for the zone of these columns. It is never guessed: a wrong one makes a look-up miss a payment.
func (w *writer) askZone(columns []string) {
	if len(columns) == 0 {
		return
	}
	help := "The zone in which the application writes " + strings.Join(columns, " and ") +
		", such as Europe/Paris or UTC."
	suggested := w.zoneOfStamps()
	if suggested != "" {
		help += " PHP's own dates in the messages are in " + suggested + "."
	}
	name := w.Answer("timezone", form.Question{
		Title:     "In which time zone are the dates?",
		Help:      help,
		Example:   "Europe/Paris",
		Suggested: suggested,
		Check:     checkZone,
	})
	if name != "" {
		w.zone, _ = time.LoadLocation(name) // checkZone has accepted it
	}
}

// zonelessColumns names, for each table of the flow, one date that carries no zone.
func (w *writer) zonelessColumns() []string {
	var columns []string
	if st := w.store; st != nil {
		for _, name := range []string{"created_at", "updated_at"} {
			if column := st.kinds[st.columns[name]]; column.Kind == sqldb.KindLocalTime {
				columns = append(columns, st.table.Name+"."+column.Name)
				break
			}
		}
	}
	for _, b := range w.bindings {
		if column := b.Table + "." + b.DateColumn; b.zoneless && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns
}

// zoneOfStamps is the zone of the dates inside the sampled messages, or "".
func (w *writer) zoneOfStamps() string {
	zone := ""
	for _, b := range w.bindings {
		for _, m := range b.sample.Messages {
			if name := m.Stamped.Location().String(); !m.Stamped.IsZero() && name != "" && checkZone(name) == nil {
				zone = name
			}
		}
	}
	return zone
}

// flowName chooses the flow's name, and the sentence that says what must stay unique.
func (w *writer) flowName() (name, effect string) {
	const charge = "one charge per key"
	switch st := w.store; {
	case st == nil:
	case st.isKit() && len(st.operations) > 0:
		// The kit's rows name their flow.
		return cmp.Or(st.chosenOperation(), st.operations[0]), charge
	case !st.isKit() && (w.provider == config.NoProvider || reversing.Match(st.table.Name)):
		return st.table.Name, "one effect per key"
	}
	return "payments", charge
}

func (w *writer) flow() {
	name, effect := w.flowName()
	w.Under(form.Scalar(name)+":", func() {
		w.Line("effect: %s", effect)
		w.Line("# owner: payments-team")
		if w.provider != "" {
			w.Line("provider: %s", w.provider)
		} else {
			w.Set("provider", "", `A name from "providers". Write none only if the intention commits in one `+
				`transaction with its effect, and then add "retention" to the intentions.`)
		}
		if w.provider != config.NoProvider {
			w.Comment("Only if every try gives the provider the same idempotency key:")
			w.Line("# sends_key: true")
			w.Comment("How long a request may still be on its way. Nothing tried more recently is replayed.")
			w.Line("quiet_period: 5m")
		}
		w.intentions()
		replays := w.askReplay()
		w.queueList(replays)
		if replays {
			w.Line("replay: {via: queue}")
		} else {
			w.suggestReplay()
		}
		w.finish()
	})
}
