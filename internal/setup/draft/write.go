package draft

import (
	"cmp"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/sqldb"
)

// Question is what the database cannot say.
type Question struct {
	// Name is provider, account, reference, timezone, replay, or the key that is asked for.
	Name        string
	Title, Help string
	// Options are the only answers, if there are any. Otherwise Example shows one and Check judges it.
	Options []string
	Example string
	Check   func(string) error
	// Suggested is an answer that a person may accept. It is never written unasked.
	Suggested string
}

// Ask answers a question, or gives "" to leave a gap.
type Ask func(Question) string

// Draft is a configuration file.
type Draft struct {
	Text string
	Gaps []Gap
	// Unset lists the variables that the file names and the environment lacks.
	Unset []string
}

type writer struct {
	*Survey
	page
	ask      Ask
	provider string
	zone     *time.Location
	bindings []binding
}

// Write drafts the file for the database at databaseURL, asking as it goes.
func (s *Survey) Write(databaseURL string, ask Ask) Draft {
	w := &writer{Survey: s, ask: ask, bindings: s.bind()}
	w.block(`# Written by "reprise init" from what the database holds. Read it, then run "reprise doctor".
# "reprise init --schema" prints a JSON Schema of every key, for your editor.
version: 1`)
	w.line("database: %s", databaseSetting(databaseURL))
	if s.db.Dialect() == sqldb.MySQL {
		w.comment(`The journal needs PostgreSQL. "embedded" keeps it in a folder beside this file, for operators who share one machine; otherwise give a postgres:// URL.`)
		w.line("journal: embedded")
	}
	w.timezone()
	w.providers()
	w.line("")
	w.under("flows:", w.flow)
	draft := Draft{Text: w.text(), Gaps: w.gaps}
	for _, match := range variableInUse.FindAllStringSubmatch(draft.Text, -1) {
		if os.Getenv(match[1]) == "" && !slices.Contains(draft.Unset, match[1]) {
			draft.Unset = append(draft.Unset, match[1])
		}
	}
	return draft
}

var (
	variableInUse = regexp.MustCompile(`(?m)^[^#\n]*[^$\n]\$\{(\w+)\}`)
	// harmless are the parameters of a URL that hold no secret.
	harmless = []string{"host", "port", "user", "unix_socket", "sslmode", "tls", "serverVersion", "charset", "search_path"}
)

// databaseSetting is the URL itself only when it holds no secret, and no variable holds it.
func databaseSetting(raw string) string {
	parsed, err := url.Parse(raw)
	secret := err != nil || parsed.Fragment != ""
	if !secret {
		query, err := url.ParseQuery(parsed.RawQuery)
		_, secret = parsed.User.Password()
		for name := range query {
			secret = secret || !slices.Contains(harmless, name)
		}
		secret = secret || err != nil
	}
	switch exported := os.Getenv("DATABASE_URL"); {
	case exported == raw, secret && exported == "":
		return "${DATABASE_URL}"
	case secret: // that variable names another database, or another role
		return "${REPRISE_DATABASE_URL}"
	}
	return scalar(raw)
}

// CheckZone refuses what the configuration would.
func CheckZone(name string) error {
	if _, err := time.LoadLocation(name); err != nil || name == "Local" {
		return fmt.Errorf("%q is not a time zone; write an IANA name such as Europe/Paris or UTC", name)
	}
	return nil
}

// timezone is never guessed: a wrong one makes a look-up miss a payment.
func (w *writer) timezone() {
	var columns []string
	if st := w.store; st != nil {
		for _, name := range []string{"created_at", "updated_at"} {
			if column := st.kinds[st.columns[name]]; column.Kind == sqldb.KindLocalTime && len(columns) == 0 {
				columns = append(columns, st.table.Name+"."+column.Name)
			}
		}
	}
	var suggested string
	for _, b := range w.bindings {
		if column := b.table + "." + b.date; b.zoneless && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
		for _, m := range b.sample.Messages {
			if name := m.Stamped.Location().String(); !m.Stamped.IsZero() && name != "" && CheckZone(name) == nil {
				suggested = name
			}
		}
	}
	if len(columns) == 0 {
		return
	}
	help := "The zone in which the application writes " + strings.Join(columns, " and ") + ", such as Europe/Paris or UTC."
	if suggested != "" {
		help += " PHP's own dates in the messages are in " + suggested + "."
	}
	name := w.ask(Question{Name: "timezone", Title: "In which time zone are the dates?", Help: help, Example: "Europe/Paris", Suggested: suggested, Check: CheckZone})
	w.set("timezone", name, help)
	if name != "" {
		w.zone, _ = time.LoadLocation(name) // Check has accepted it
	}
}

// answer asks for one key, and writes it.
func (w *writer) answer(key string, q Question) string {
	q.Name = cmp.Or(q.Name, key)
	value := w.ask(q)
	w.set(key, value, q.Help)
	return value
}

func matching(pattern, fix string) func(string) error {
	compiled := regexp.MustCompile(pattern)
	return func(text string) error {
		if !compiled.MatchString(text) {
			return fmt.Errorf("write %s", fix) // not the text: it may be a key that was pasted by mistake
		}
		return nil
	}
}

func (w *writer) flow() {
	name := "payments"
	effect := "one charge per key"
	if st := w.store; st != nil && !st.kit() && (w.provider == config.NoProvider || is(reversing, st.table.Name)) {
		name = st.table.Name
		effect = "one effect per key"
	} else if st != nil && st.kit() && len(st.operations) > 0 {
		name = cmp.Or(st.chosenOperation(), st.operations[0]) // the kit's rows name their flow
	}
	w.under(scalar(name)+":", func() {
		w.line("effect: %s", effect)
		w.line("# owner: payments-team")
		if w.provider != "" {
			w.line("provider: %s", w.provider)
		} else {
			w.set("provider", "", `A name from "providers". Write none only if the intention commits in one transaction with its effect, and then add "retention" to the intentions.`)
		}
		if w.provider != config.NoProvider {
			w.comment("Only if every try gives the provider the same idempotency key:")
			w.line("# sends_key: true")
			w.comment("How long a request may still be on its way. Nothing tried more recently is replayed.")
			w.line("quiet_period: 5m")
		}
		w.intentions()
		replay := w.wantsReplay()
		w.queueList(replay)
		w.replay(replay)
	})
}
