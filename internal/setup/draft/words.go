package draft

import (
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/words"
)

// usualNames says what columns and properties are usually called, in English and in French.
var usualNames = map[string]words.List{
	"key": words.Compile(`.*idempoten.*(key|id|token)|(cle|clef|jeton)d?idempoten.*|idem(key|potency)?
		(request|dedup|deduplication|operation)(key|id) key|cle|clef`),
	"state": words.Compile(`status|state|statut|etat .*(status|state|statut)|(statut|etat).+
		(is)?(processed|done|paid|succeeded|traitee?|payee?)`),
	"created_at": words.Compile(`created(at|on)?|createddate|creation(date|time)|datecreated|date(de)?creation|creee?le
		(inserted|received|started)at|recue?le`),
	"updated_at": words.Compile(`(updated|modified)(at|on)?|lastmodified|date(de)?(modification|maj|miseajour)|` +
		`(modifiee?|maj|mise?ajour)le last(try|attempt|run)at`),
	"reference": words.Compile(`(order|merchant)ref(erence)?|ref(erence)?(de)?commande reference|ref
		orderid|ordernumber|(numero|num|id)(de)?commande|commandeid invoice(id|number|ref)|order`),
	"amount_minor":   words.Compile(`.*(amount|montant|total|price|prix).*(cents?|centimes|minor|minorunits)|cents|centimes`),
	"amount_decimal": words.Compile(`amount|montant (total|gross)(amount)?|montant(total|ttc)|price|prix`),
	"currency":       words.Compile(`currency(code)?|(code)?devise|monnaie .*currency`),
	"external_id": words.Compile(`(external|psp|provider|gateway|stripe|mollie).*id|id(externe|psp|stripe|mollie|prestataire)
		(paymentintent|charge|transaction)id (external|psp|provider|gateway)ref(erence)?`),
	"account":        words.Compile(`stripeaccount(id)?|connectedaccount(id)?`),
	"fingerprint":    words.Compile(`fingerprint|empreinte|(payload|request|params|body)(hash|digest|fingerprint)`),
	"command":        words.Compile(`command|request(body|payload)`),
	"error":          words.Compile(`(last)?error(message)?|(derniere|message)?erreur|failurereason`),
	"correlation_id": words.Compile(`correlationid|id(de)?correlation traceid`),
	"traceparent":    words.Compile(`traceparent`),
}

var (
	// certainKey and certainTable are names that are given to little else than idempotency records.
	certainKey   = usualNames["key"][:1]
	certainTable = words.Compile(`.*(idempoten|inbox|dedup).*`)
	likelyTable  = words.Compile(`.*(payment|paiement|charge|transaction|intention|refund|remboursement|topup|transfer|virement).*`)
	// flagNames are those of a state that is only true or false, such as "paid".
	flagNames = usualNames["state"][2:]
	// operations name a column that lets several kinds of effect share a table.
	operations = words.Compile(`operation(type|name)?|typeoperation|action|endpoint`)
	charging   = words.Compile(`.*(charge|pay|paiement|debit|encaiss|capture).*`)
	reversing  = words.Compile(`.*(refund|rembours|cancel|annul|payout|chargeback|mail|notif).*`)
)

// stateWords gives each state's usual spellings.
var stateWords = map[dossier.State]words.List{
	dossier.InProgress: words.Compile(`inprogress|processing|pending|started|running|new|created|received|queued|locked|` +
		`reserved|initiated|inflight|` +
		`encours|enattente|entraitement|demarree?|nouveau|creee?|recue?|initiee?|reservee?`),
	dossier.Succeeded: words.Compile(`succeeded|success|successful|completed?|done|processed|paid|captured|confirmed|ok|` +
		`reussie?|succes|terminee?|traitee?|payee?|confirmee?|effectuee?|encaissee?`),
	dossier.FailedRetryable: words.Compile(`failedretryable|retryable|retry|retrying|toretry|` +
		`(failed)?(temporary|transient)(failure|error)?|` +
		`echec(rejouable|temporaire|provisoire)|rejouable|arejouer|areessayer|` +
		`failed|failure|error|errored|echec|echouee?|erreur|enerreur|enechec`),
	dossier.FailedFinal: words.Compile(`failedfinal|failedpermanent(ly)?|permanent(ly)?fail(ed|ure)|` +
		`declined|refused|rejected|cancell?ed|abandoned|` +
		`echec(final|definitif)|refusee?|rejetee?|annulee?|abandonnee?`),
	dossier.Unknown: words.Compile(`unknown|(result|outcome)unknown|unknown(result|outcome)|uncertain|indeterminate|timeout|timedout|` +
		`(resultat)?inconnue?|incertaine?|indeterminee?`),
}

// meaning is the state that a stored value most likely stands for, or "".
func meaning(value string) dossier.State {
	for _, state := range dossier.States {
		if stateWords[state].Match(value) {
			return state
		}
	}
	return ""
}
