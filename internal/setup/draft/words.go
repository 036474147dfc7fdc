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
		(paymentintent|charge|transaction)id (stripe)?paymentintent (external|psp|provider|gateway)ref(erence)?`),
	"account":        words.Compile(`stripeaccount(id)?|connectedaccount(id)?`),
	"customer":       words.Compile(`(stripe|mollie|psp)customerid`),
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
	// bystanders are jobs that take a payment's row and move no money.
	bystanders   = words.Compile(`.*(receipt|mail|notif|sync|export|index|report|remind|webhook|pdf|ship).*`)
	refundTables = words.Compile(`.*(refund|rembours).*`)
	// ownerTables hold what a payment is for, or the payment that a refund is of.
	ownerTables = words.Compile(
		`.*(order|commande|invoice|facture|booking|reservation|purchase|sale|payment|paiement|charge|transaction)s?`)
	// labelNames spell a value in a table of states or currencies.
	labelNames        = words.Compile(`(iso)?code|iso slug|key name|nom label|libelle|title`)
	numberNames       = words.Compile(`(order)?(number|numero|ref|reference)`)
	paymentStateNames = words.Compile(`(payment|paiement)(status|state)|(statut|etat)(de|du)?paiement`)
	paidAtNames       = words.Compile(`(paid|captured|succeeded|charged|settled)(at|on)|datepaid|payee?le`)
	refundIDNames     = words.Compile(`.*refundid`)
	parentNames       = words.Compile(`.*(paymentintent|charge|payment)(id)?`)
	// otherIDNames are a provider's ids of something else than an effect.
	otherIDNames = words.Compile(`.*(customer|account|method|price|product|subscription|event|user)id`)
)

// stateWords gives each state's usual spellings.
var stateWords = map[dossier.State]words.List{
	dossier.InProgress: words.Compile(`inprogress|processing|pending|started|running|new|created|received|queued|locked|` +
		`reserved|initiated|inflight|awaitingpayment|` +
		`encours|enattente|entraitement|demarree?|nouveau|creee?|recue?|initiee?|reservee?`),
	dossier.Succeeded: words.Compile(`succeeded|success|successful|completed?|done|processed|paid|captured|confirmed|ok|settled|` +
		`reussie?|succes|terminee?|traitee?|payee?|confirmee?|effectuee?|encaissee?`),
	dossier.FailedRetryable: words.Compile(`failedretryable|retryable|retry|retrying|toretry|` +
		`(failed)?(temporary|transient)(failure|error)?|` +
		`echec(rejouable|temporaire|provisoire)|rejouable|arejouer|areessayer|` +
		`failed|failure|error|errored|echec|echouee?|erreur|enerreur|enechec`),
	dossier.FailedFinal: words.Compile(`failedfinal|failedpermanent(ly)?|permanent(ly)?fail(ed|ure)|` +
		`declined|refused|rejected|cancell?ed|abandoned|expired|void(ed)?|` +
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
