package history

import (
	"fmt"
	"slices"
	"strings"
	"text/template"
	"time"
)

// A trait is one way in which a shop differs from the simplest: exact tags, dates in microseconds, one flow,
// a table of JSON messages, and replay by HTTP.
type trait string

const (
	// tagsAfterSuccess writes the reference to a payment once the reply has come, so a lost payment has none.
	tagsAfterSuccess trait = "tags a payment only after its success"
	// misspeltTags gives the provider 1042 for the order WEB-1042.
	misspeltTags trait = "misspells its tags"
	samePrices   trait = "has one price"
	coarseDates  trait = "has dates in whole seconds"
	noUpdatedAt  trait = "has no updated_at"
	twoFlows     trait = "has two flows on one table"
	laravelJobs  trait = "uses Laravel"
	chainedJobs  trait = "chains the shipment to the charge"
	viaQueue     trait = "replays through its queue"
	quickWorkers trait = "has workers that end before the replay does"
	sendsNoKey   trait = "gives the provider no key"
	noWrites     trait = "lets reprise write no state"
	cancellable  trait = "leaves out cancelled orders with where"
	onePayment   trait = "refunds one payment in parts"
	// In a shop that finishes, SQL cannot ship an order: only the application can.
	finishesByHTTP   trait = "finishes its orders by HTTP"
	finishesByReplay trait = "finishes its orders by a replay"
	// quietAccount has no payments but those of the sequence, so one that lacks a reference makes every order doubtful.
	quietAccount trait = "has no other customers"
	// crowded has so many other open dossiers that asking about each in turn is no longer the cheapest way.
	crowded trait = "has a crowd of other dossiers"
)

const crowdSize = 60

// A shop is a lane and some traits.
type shop struct {
	lane   *lane
	traits []trait
}

func (s shop) has(t trait) bool { return slices.Contains(s.traits, t) }

func (s shop) finishes() bool { return s.has(finishesByHTTP) || s.has(finishesByReplay) }

func (s shop) without(t trait) shop {
	s.traits = slices.DeleteFunc(slices.Clone(s.traits), func(other trait) bool { return other == t })
	return s
}

func (s shop) String() string {
	text := "a shop on " + s.lane.name
	for _, t := range s.traits {
		text += ", that " + string(t)
	}
	return text
}

// odds gives, for each trait, one in how many shops has it, among those that it makes sense for.
var odds = []struct {
	trait trait
	oneIn int
	fits  func(shop) bool
}{
	{tagsAfterSuccess, 4, func(s shop) bool { return s.lane.listsEverything }},
	{misspeltTags, 5, func(s shop) bool { return s.lane.listsEverything && !s.has(tagsAfterSuccess) }},
	{samePrices, 5, nil},
	{coarseDates, 2, nil},
	{noUpdatedAt, 5, nil},
	{twoFlows, 6, nil},
	{laravelJobs, 3, nil},
	{viaQueue, 2, nil},
	{chainedJobs, 2, func(s shop) bool { return s.has(laravelJobs) && s.has(viaQueue) }},
	{quickWorkers, 2, func(s shop) bool { return s.has(viaQueue) }},
	{sendsNoKey, 3, nil},
	{noWrites, 10, nil},
	{cancellable, 6, nil},
	{onePayment, 2, func(s shop) bool { return s.lane.action == refund }},
	{finishesByHTTP, 4, nil},
	{finishesByReplay, 4, func(s shop) bool { return !s.has(finishesByHTTP) && !s.has(noWrites) }},
	{quietAccount, 3, nil},
	{crowded, 20, func(s shop) bool { return s.lane == stripeLane }},
}

func drawShop(d dice, among []*lane) shop {
	s := shop{lane: pick(d, among...)}
	for _, chance := range odds {
		if d.oneIn(chance.oneIn) && (chance.fits == nil || chance.fits(s)) {
			s.traits = append(s.traits, chance.trait)
		}
	}
	return s
}

// isPossible is false when taking a trait away has left another without what it needs.
func (s shop) isPossible() bool {
	for _, chance := range odds {
		if s.has(chance.trait) && chance.fits != nil && !chance.fits(s) {
			return false
		}
	}
	return true
}

// date is a moment as the shop stores it.
func (s shop) date(at time.Time) time.Time {
	if s.has(coarseDates) {
		return at.Truncate(time.Second)
	}
	return at
}

// tables makes the application's tables. Nothing makes a receipt unique, so that a statement that runs twice shows.
func (s shop) tables() string {
	date := "timestamptz(6)"
	if s.has(coarseDates) {
		date = "timestamptz(0)"
	}
	return fmt.Sprintf(`
		DROP TABLE IF EXISTS payments, receipts, failed_jobs, jobs;
		CREATE TABLE payments (
			key text PRIMARY KEY, state text NOT NULL, reference text NOT NULL, amount bigint NOT NULL,
			currency text NOT NULL DEFAULT 'EUR', psp_id text, payment_id text, command text NOT NULL,
			cancelled boolean NOT NULL DEFAULT false, created_at %[1]s NOT NULL, updated_at %[1]s NOT NULL);
		CREATE TABLE receipts (key text NOT NULL);
		CREATE TABLE failed_jobs (
			id bigserial, connection text NOT NULL DEFAULT 'database', queue text NOT NULL DEFAULT 'default',
			type text NOT NULL DEFAULT 'Charge', payload text NOT NULL, exception text NOT NULL, failed_at %[1]s NOT NULL,
			PRIMARY KEY (id));
		CREATE TABLE jobs (
			id bigserial, queue text NOT NULL DEFAULT 'default', payload text NOT NULL, attempts int NOT NULL DEFAULT 0,
			reserved_at bigint, available_at bigint NOT NULL DEFAULT 0, created_at bigint NOT NULL DEFAULT 0);
		CREATE TRIGGER taken BEFORE INSERT ON jobs FOR EACH ROW EXECUTE FUNCTION worker_takes_job()`, date)
}

// A naming is what the configuration calls the flow.
type naming uint8

const (
	firstName naming = iota
	renamed
	renamedWithWas
)

func (n naming) flow() string {
	if n == firstName {
		return "payments"
	}
	return "charges"
}

const (
	quietPeriod = 5 * time.Minute
	// providerError is the error after which an effect can appear at any time.
	providerError = "the provider answered 500"
)

var configuration = template.Must(template.New("").Parse(`
version: 1
database: {{printf "%q" .Database}}
timezone: UTC
providers:
  psp: {{.Provider}}
flows:
{{- range .Flows}}
  {{.Name}}:
    {{- if .Was}}
    was: [{{.Was}}]
    {{- end}}
    provider: psp
    sends_key: {{$.SendsKey}}
    quiet_period: {{$.QuietPeriod}}
    errors: {indeterminate: ["{{$.ProviderError}}"]}
    intentions:
      table: payments
      {{- if $.Cancellable}}
      where: NOT cancelled
      {{- end}}
      columns:
        key: key
        state: state
        reference: reference
        amount_minor: amount
        currency: currency
        external_id: psp_id
        created_at: created_at
        {{- if $.UpdatedAt}}
        updated_at: updated_at
        {{- end}}
        {{- if $.Refunds}}
        parent: payment_id
        {{- end}}
        {{- if not $.ViaQueue}}
        command: command
        {{- end}}
      {{- if $.Writes}}
      writes: {succeeded: ["INSERT INTO receipts VALUES (@key)"], failed_retryable: [], failed_final: []}
    on_rollback: ["DELETE FROM receipts WHERE key = @key"]
      {{- end}}
    queues:
      - messages: [{{.Message}}]
        fields: {key: key, reference: order, amount_minor: amount, currency: currency}
        {{- if $.Laravel}}
        type: laravel
        {{- else}}
        type: table
        table: failed_jobs
        columns: {error: exception}
        live: SELECT id, payload, 'Charge' AS type FROM jobs
        requeue: INSERT INTO jobs (payload) VALUES (@payload)
        take_back: DELETE FROM jobs WHERE id = @live_id AND attempts = 0
        {{- end}}
    {{- if $.FinishesByHTTP}}
    finish: {via: http, url: "{{$.Application}}/finish/{key}"}
    {{- else if $.FinishesByReplay}}
    finish: {via: replay}
    {{- end}}
    {{- if $.ViaQueue}}
    replay: {via: queue, max_replays: 50}
    {{- else}}
    replay: {via: http, url: "{{$.Application}}/charge", max_replays: 50}
    {{- end}}
{{- end}}
`))

type flowSettings struct{ Name, Was, Message string }

func (s shop) configuration(at addresses, names naming) (string, error) {
	flows := []flowSettings{{Name: names.flow(), Message: "Charge"}}
	if names == renamedWithWas {
		flows[0].Was = firstName.flow()
	}
	if s.has(twoFlows) {
		flows = append(flows, flowSettings{Name: "renewals", Message: "Renew"})
	}
	var text strings.Builder
	err := configuration.Execute(&text, map[string]any{
		"Database":         at.database,
		"Application":      at.application,
		"Provider":         strings.Join(strings.Fields(s.lane.provider(at.provider)), " "),
		"Flows":            flows,
		"QuietPeriod":      quietPeriod,
		"ProviderError":    providerError,
		"SendsKey":         !s.has(sendsNoKey),
		"UpdatedAt":        !s.has(noUpdatedAt),
		"Writes":           !s.has(noWrites),
		"Cancellable":      s.has(cancellable),
		"Laravel":          s.has(laravelJobs),
		"Refunds":          s.lane.action == refund,
		"FinishesByHTTP":   s.has(finishesByHTTP),
		"FinishesByReplay": s.has(finishesByReplay),
		"ViaQueue":         s.has(viaQueue),
	})
	return text.String(), err
}
