package draft

import (
	"regexp"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/reprise/reprise/internal/dossier"
)

// plain drops letter case, accents and separators: "Échec_Final" and "echecFinal" are one word.
func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, norm.NFD.String(text))
}

// words compiles patterns, parted by spaces, that each match a whole plain word. The likeliest comes first.
func words(patterns string) []*regexp.Regexp {
	var compiled []*regexp.Regexp
	for pattern := range strings.FieldsSeq(patterns) {
		compiled = append(compiled, regexp.MustCompile("^(?:"+pattern+")$"))
	}
	return compiled
}

// likeliest is the name that matches the earliest of patterns, or "".
func likeliest(patterns []*regexp.Regexp, names []string) string {
	for _, pattern := range patterns {
		for _, name := range names {
			if pattern.MatchString(plain(name)) {
				return name
			}
		}
	}
	return ""
}

func is(patterns []*regexp.Regexp, name string) bool {
	return likeliest(patterns, []string{name}) != ""
}

// names says what columns and properties are usually called, in English and in French.
var names = map[string][]*regexp.Regexp{
	"key":        words(`.*idempoten.*(key|id|token)|(cle|clef|jeton)d?idempoten.*|idem(key|potency)? (request|dedup|deduplication|operation)(key|id) key|cle|clef`),
	"state":      words(`status|state|statut|etat .*(status|state|statut)|(statut|etat).+ (is)?(processed|done|paid|succeeded|traitee?|payee?)`),
	"created_at": words(`created(at|on)?|createddate|creation(date|time)|datecreated|date(de)?creation|creee?le (inserted|received|started)at|recue?le`),
	"updated_at": words(`(updated|modified)(at|on)?|lastmodified|date(de)?(modification|maj|miseajour)|(modifiee?|maj|mise?ajour)le last(try|attempt|run)at`),
	"reference": words(`(order|merchant)ref(erence)?|ref(erence)?(de)?commande reference|ref orderid|ordernumber|(numero|num|id)(de)?commande|commandeid ` +
		`invoice(id|number|ref)|order`),
	"amount_minor":   words(`.*(amount|montant|total|price|prix).*(cents?|centimes|minor|minorunits)|cents|centimes`),
	"amount_decimal": words(`amount|montant (total|gross)(amount)?|montant(total|ttc)|price|prix`),
	"currency":       words(`currency(code)?|(code)?devise|monnaie .*currency`),
	"external_id": words(`(external|psp|provider|gateway|stripe|mollie).*id|id(externe|psp|stripe|mollie|prestataire) (paymentintent|charge|transaction)id ` +
		`(external|psp|provider|gateway)ref(erence)?`),
	"account":        words(`stripeaccount(id)?|connectedaccount(id)?`),
	"fingerprint":    words(`fingerprint|empreinte|(payload|request|params|body)(hash|digest|fingerprint)`),
	"command":        words(`command|request(body|payload)`),
	"error":          words(`(last)?error(message)?|(derniere|message)?erreur|failurereason`),
	"correlation_id": words(`correlationid|id(de)?correlation traceid`),
	"traceparent":    words(`traceparent`),
}

var (
	// certainKey and certainTable are names that are given to little else than idempotency records.
	certainKey   = names["key"][:1]
	certainTable = words(`.*(idempoten|inbox|dedup).*`)
	likelyTable  = words(`.*(payment|paiement|charge|transaction|intention|refund|remboursement|topup|transfer|virement).*`)
	// operations name a column that lets several kinds of effect share a table.
	operations = words(`operation(type|name)?|typeoperation|action|endpoint`)
	charging   = words(`.*(charge|pay|paiement|debit|encaiss|capture).*`)
	reversing  = words(`.*(refund|rembours|cancel|annul|payout|chargeback|mail|notif).*`)

	queueTables  = words(`.*(fail|dead|dlq|echec|echoue).*`)
	queueColumns = map[string][]*regexp.Regexp{
		"id":        words(`id uuid`),
		"payload":   words(`payload body|args|arguments|data|message|command|contenu`),
		"failed_at": words(`failedat|dateechec|echouee?le updatedat createdat`),
		"error":     words(`(last)?error(message)?|exception|erreur|reason`),
		"type":      words(`type|kind|class(name)?|(message|job)(type|class)`),
	}
)

// stateWords gives each state's usual spellings.
var stateWords = map[dossier.State][]*regexp.Regexp{
	dossier.InProgress: words(`inprogress|processing|pending|started|running|new|created|received|queued|locked|reserved|initiated|inflight|` +
		`encours|enattente|entraitement|demarree?|nouveau|creee?|recue?|initiee?|reservee?`),
	dossier.Succeeded: words(`succeeded|success|successful|completed?|done|processed|paid|captured|confirmed|ok|` +
		`reussie?|succes|terminee?|traitee?|payee?|confirmee?|effectuee?|encaissee?`),
	dossier.FailedRetryable: words(`failedretryable|retryable|retry|retrying|toretry|(failed)?(temporary|transient)(failure|error)?|` +
		`echec(rejouable|temporaire|provisoire)|rejouable|arejouer|areessayer|failed|failure|error|errored|echec|echouee?|erreur|enerreur|enechec`),
	dossier.FailedFinal: words(`failedfinal|failedpermanent(ly)?|permanent(ly)?fail(ed|ure)|declined|refused|rejected|cancell?ed|abandoned|` +
		`echec(final|definitif)|refusee?|rejetee?|annulee?|abandonnee?`),
	dossier.Unknown: words(`unknown|(result|outcome)unknown|unknown(result|outcome)|uncertain|indeterminate|timeout|timedout|` +
		`(resultat)?inconnue?|incertaine?|indeterminee?`),
}

// meaning is the state that a stored value most likely stands for, or "".
func meaning(value string) dossier.State {
	for _, state := range dossier.States {
		if is(stateWords[state], value) {
			return state
		}
	}
	return ""
}
