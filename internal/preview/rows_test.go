package preview_test

import (
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/reprise/reprise/internal/demo/simulator"
	"github.com/reprise/reprise/internal/dossier"
)

func TestAMessageWhoseRowWhereLeavesOutIsNotSent(t *testing.T) {
	onEachServer(t, func(r *rig) {
		active := try{key: "active"}
		r.failed(active, try{key: "cancelled", scope: "gone"})
		p := r.open(r.flow("payments", "retention:", `where: "tenant <> 'gone'", retention:`))
		p.expect(codes{"active": dossier.EffectAbsent, "cancelled": dossier.RowLeftOut})
		p.replay()
		r.equal("sent", r.sent(), active.payload())
		p.decide("cancelled", dossier.RulingAbandon)
		p.expect(codes{"active": dossier.TooRecent})
	})
}

func TestARowThatSecurityMayHideIsNotMissing(t *testing.T) {
	r := newRig(t)
	r.failed(try{key: "visible", scope: "ours"}, try{key: "hidden", scope: "theirs", state: dossier.Succeeded})
	r.exec(`ALTER TABLE tries ENABLE ROW LEVEL SECURITY; CREATE POLICY ours ON tries USING (tenant = 'ours');
		CREATE ROLE tenant LOGIN PASSWORD 'tenant'; GRANT SELECT ON tries, failed, live TO tenant`)
	address, err := url.Parse(r.url)
	r.check(err)
	address.User = url.UserPassword("tenant", "tenant")
	p := r.openWith(address.String(), "", r.flow("payments", local...))
	p.expect(codes{"visible": dossier.EffectAbsent, "hidden": dossier.Unverifiable})
	r.exec("ALTER ROLE tenant BYPASSRLS")
	p = r.openWith(address.String(), "", r.flow("payments", local...))
	p.expect(codes{"visible": dossier.EffectAbsent, "hidden": dossier.AlreadySucceeded})
}

func TestKeysCompareAsTheirColumnDoes(t *testing.T) {
	onEachServer(t, func(r *rig) {
		r.exec(r.either("CREATE EXTENSION citext; ALTER TABLE tries ALTER k TYPE citext",
			"ALTER TABLE tries MODIFY k varchar(60) CHARACTER SET utf8mb4 COLLATE utf8mb4_general_ci"))
		r.row(try{key: "Done", reference: "a", state: dossier.Succeeded})
		r.message(try{key: "dONE", reference: "a"})
		r.message(try{key: "DONE", reference: "a"})
		r.row(try{key: "Busy", reference: "b"})
		r.liveMessage(try{key: "bUSY", reference: "b"})
		r.row(try{key: "resume", reference: "c", state: dossier.Succeeded})
		r.message(try{key: "résumé", reference: "c"})
		want := codes{"Done": dossier.AlreadySucceeded, "Busy": dossier.InFlight, "résumé": dossier.EffectAbsent}
		if r.either("", "ignores accents") != "" {
			delete(want, "résumé")
			want["resume"] = dossier.AlreadySucceeded
		}
		p := r.open(r.flow("payments", local...))
		p.expect(want)
		p.reconcile()
		r.equal("messages of Done", r.value("SELECT count(*) FROM failed WHERE payload LIKE '%ONE%'"), "0")
	})
}

func TestMessagesFindTheirBinaryKeys(t *testing.T) {
	onEachServer(t, func(r *rig) {
		const paid, absent = "0190a3f2-00ff-7abc-8def-0123456789ab", "0190a3f2-00ff-7abc-8def-0123456789ac"
		for _, key := range []string{paid, absent} {
			r.row(try{key: strings.ReplaceAll(key, "-", ""), reference: key[30:]})
		}
		r.exec(r.either("ALTER TABLE tries ALTER k TYPE bytea USING decode(k, 'hex')",
			"ALTER TABLE tries MODIFY k varbinary(60); UPDATE tries SET k = unhex(k); ALTER TABLE tries MODIFY k binary(16)"))
		r.message(try{key: paid, reference: paid[30:]})
		r.message(try{key: strings.ToUpper(absent), reference: absent[30:]})
		r.paid(try{reference: paid[30:]})
		p := r.open(r.flow("payments"))
		p.expect(codes{paid: dossier.EffectConfirmed, absent: dossier.EffectAbsent})
		p.reconcile()
		p.expect(codes{absent: dossier.EffectAbsent})
	})
}

func TestTheObjectThatARowNamesIsItsEffect(t *testing.T) {
	r := newRig(t)
	old := func(o simulator.Object) string {
		o.Amount = 1000
		o.Created = r.tried.AddDate(0, 0, -10)
		return r.sim.Seed(o)
	}
	twice := old(simulator.Object{Untagged: true})
	retried := old(simulator.Object{Untagged: true})
	r.failed(
		try{key: "old", externalID: old(simulator.Object{Reference: "order-old"})},
		try{key: "foreign", externalID: old(simulator.Object{Reference: "something else"})},
		try{key: "twice", externalID: twice},
		try{key: "retried", externalID: retried},
		try{key: "declined"})
	r.row(try{key: "other", externalID: twice, state: dossier.Succeeded})
	r.row(try{key: "given-up", externalID: retried, state: dossier.FailedFinal})
	old(simulator.Object{Reference: "order-declined", Status: simulator.Declined})
	r.open(r.flow("payments")).expect(codes{
		"old": dossier.EffectConfirmed, "foreign": dossier.StateConflict, "twice": dossier.StateConflict,
		"retried": dossier.EffectConfirmed, "declined": dossier.ProviderRefused,
	})
}

func TestAFailureInTheSecondOfTheSuccessLeavesWork(t *testing.T) {
	onEachServer(t, func(r *rig) {
		second := r.tried.Truncate(time.Second)
		r.failed(try{key: "same-microsecond", state: dossier.Succeeded}, try{key: "same-second", state: dossier.Succeeded, at: second})
		r.row(try{key: "second-before", state: dossier.Succeeded, at: second})
		r.message(try{key: "second-before", at: second.Add(-time.Second)})
		p := r.open(r.flow("payments", local...))
		p.reconcile()
		p.expect(codes{"same-second": dossier.PartlyHandled})
	})
}

func TestWithNoUpdatedAtAYoungEffectMayStillBeRecorded(t *testing.T) {
	r := newRig(t)
	r.row(try{key: "k", state: dossier.InProgress})
	r.paid(try{key: "k", at: time.Now().Add(-time.Minute)})
	r.open(r.flow("payments", ", updated_at: updated", "")).expect(codes{"k": dossier.InFlight})
	r.open(r.flow("payments", ", updated_at: updated", "", "replay:", "stale_after: 30s, replay:")).
		expect(codes{"k": dossier.EffectConfirmed})
}

func TestWhatAnAggregateHasAppliedSupersedesOnlyItsOwnScope(t *testing.T) {
	onEachServer(t, func(r *rig) {
		r.exec(`CREATE TABLE applied (tenant varchar(20), agg varchar(20), seq int);
			INSERT INTO applied VALUES ('a', 'shared', 5), ('a', 'own', 5), ('a', 'equal', 5)`)
		r.row(try{key: "1", scope: "a", aggregate: "shared", sequence: 5, state: dossier.Succeeded})
		r.failed(
			try{key: "2", scope: "b", aggregate: "shared", sequence: 3},
			try{key: "3", scope: "a", aggregate: "own", sequence: 3, state: dossier.FailedRetryable},
			try{key: "4", scope: "a", aggregate: "equal", sequence: 5, state: dossier.FailedRetryable})
		open := func(scope string) reprise {
			query := "SELECT agg AS aggregate, seq AS sequence" + scope + " FROM applied"
			return r.open(r.flow("payments", slices.Concat(local, scoped, ordered, with(`ordering: {applied: "`+query+`"}`))...))
		}
		open("").expect(codes{"b/2": dossier.Blocked, "a/3": dossier.Superseded, "a/4": dossier.EffectAbsent})
		open(", tenant AS scope").expect(codes{"b/2": dossier.EffectAbsent, "a/3": dossier.Superseded, "a/4": dossier.EffectAbsent})
	})
}
