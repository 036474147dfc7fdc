package statement

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/testkit/providertest"
)

// recipe gives the manual's block for a provider, for an export of 2020.
func recipe(t *testing.T, name string) string {
	page, err := os.ReadFile("../../../docs/providers.md")
	if err != nil {
		t.Fatal(err)
	}
	start := regexp.MustCompile(`(?s)\n  ` + name + `:\n    type: statement\n    file: [^\n]*\n    covers: [^\n]*\n(.*?)` + "```")
	found := start.FindSubmatch(page)
	if found == nil {
		t.Fatalf("the manual has no statement for %s", name)
	}
	return "    file: export.csv\n    covers: {from: 2020-01-01, to: 2020-12-31}\n" + string(found[1])
}

// expectPayments checks, for each reference, its verdict and that its one payment is of 49.90 EUR.
func expectPayments(t *testing.T, p *provider, want map[string]dossier.Code) {
	for reference, code := range want {
		got := providertest.Expect(t, p.Session(), owing(reference, 4990), code).Effects
		if len(got) != 1 || got[0].Amount != providertest.Amount {
			t.Errorf("%s has %+v", reference, got)
		}
	}
}

func TestTheAdyenRecipe(t *testing.T) {
	p, _ := open(t, recipe(t, "adyen"), strings.Join([]string{
		"Psp Reference,Merchant Reference,Booking Date,TimeZone,Main Currency,Main Amount,Record Type",
		"P1,settled,2020-03-04 11:00:00,CET,EUR,49.90,Authorised",
		"P1,settled,2020-03-04 11:05:00,CET,EUR,49.90,SentForSettle",
		"P1,settled,2020-03-06 03:00:00,CET,EUR,48.71,Settled",
		"P2,bulk,2020-03-04 11:05:00,CET,EUR,49.90,SentForSettle",
		"P2,bulk,2020-03-06 03:00:00,CET,EUR,48.71,SettledBulk",
		"P3,external,2020-03-04 11:05:00,CET,EUR,49.90,SentForSettle",
		"P3,external,2020-03-06 03:00:00,CET,EUR,49.90,SettledExternally",
		"P4,disputed,2020-03-04 11:05:00,CET,EUR,49.90,SentForSettle",
		"P4,disputed,2020-04-06 03:00:00,CEST,GBP,-44.10,Chargeback",
	}, "\n"))
	expectPayments(t, p, map[string]dossier.Code{
		"settled": dossier.EffectConfirmed, "bulk": dossier.EffectConfirmed, "external": dossier.EffectConfirmed,
		"disputed": dossier.EffectReversed,
	})
}

func TestThePayPalRecipe(t *testing.T) {
	p, _ := open(t, recipe(t, "paypal"), strings.Join([]string{
		"Date,Time,TimeZone,Type,Status,Currency,Gross,Transaction ID,Invoice Number",
		"03/04/2020,02:00:00,PST,Website Payment,Completed,EUR,49.90,T1,held",
		"03/04/2020,02:00:00,PST,Payment Hold,Completed,EUR,-47.80,T2,held",
		"03/09/2020,02:00:00,PDT,Payment Release,Completed,EUR,47.80,T3,held",
		"03/04/2020,02:00:00,PST,Website Payment,Completed,EUR,49.90,T4,converted",
		"03/04/2020,02:00:00,PST,General Currency Conversion,Completed,EUR,-47.80,T5,converted",
		"03/04/2020,02:00:00,PST,General Currency Conversion,Completed,USD,52.10,T6,converted",
		"03/04/2020,02:00:00,PST,Website Payment,Completed,EUR,49.90,T7,refunded",
		"03/05/2020,02:00:00,PST,Payment Refund,Completed,EUR,-10.00,T8,refunded",
	}, "\n"))
	expectPayments(t, p, map[string]dossier.Code{
		"held": dossier.EffectConfirmed, "converted": dossier.EffectConfirmed, "refunded": dossier.EffectReversed,
	})
}
