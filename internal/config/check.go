package config

import (
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/reprise/reprise/internal/dossier"
)

// checkFlow refuses what can be seen to be wrong without a connection.
func (c *Config) checkFlow(f *Flow) error {
	at := f.Source
	block, declared := c.Providers[f.Provider]
	if block.At("type").Text() == NoProvider {
		f.Provider = NoProvider
	}
	switch {
	case f.Provider == "":
		return at.Errorf(`flow %s needs "provider": a name from "providers", or "none" if its intention commits with its effect`, f.Name)
	case !declared && !f.Local():
		known := append(slices.Collect(maps.Keys(c.Providers)), NoProvider)
		return at.At("provider").Errorf("%s", UnknownName("provider", f.Provider, known))
	case f.Intentions == nil && len(f.Queues) == 0:
		return at.Errorf(`flow %s needs "intentions", "queues" or both`, f.Name)
	case f.Local() && (f.Intentions == nil || f.Intentions.Retention == 0):
		return at.At("intentions").Errorf(`local flow %s needs "intentions" with their "retention" (a duration, or forever): `+
			"a missing row proves nothing once rows are purged", f.Name)
	}
	for _, name := range f.After {
		if c.Flow(name) == nil || name == f.Name {
			others := slices.DeleteFunc(c.Source.At("flows").Keys(), func(other string) bool { return other == f.Name })
			return at.At("after").Errorf("%s", UnknownName("earlier flow", name, others))
		}
	}
	if c.comesAfter(f, f.Name, map[string]bool{}) {
		return at.At("after").Errorf(`flow %s comes after itself through other flows; remove one "after"`, f.Name)
	}
	if f.Intentions != nil {
		if err := checkIntentions(f.Intentions, at.At("intentions")); err != nil {
			return err
		}
	}
	for _, queue := range f.Queues {
		if err := checkQueue(queue, f); err != nil {
			return err
		}
	}
	if f.Replay == nil {
		return nil
	}
	return checkReplay(f, at.At("replay"))
}

func (c *Config) comesAfter(f *Flow, name string, seen map[string]bool) bool {
	if f == nil || seen[f.Name] {
		return false
	}
	seen[f.Name] = true
	return slices.ContainsFunc(f.After, func(earlier string) bool {
		return earlier == name || c.comesAfter(c.Flow(earlier), name, seen)
	})
}

func checkIntentions(in *Intentions, at Block) error {
	forms := slices.DeleteFunc([]bool{in.Kit, in.Table != "", in.Query != ""}, func(set bool) bool { return !set })
	switch {
	case len(forms) != 1:
		return at.Errorf(`"intentions" takes exactly one of "table", "query" and "kit: true"`)
	case in.Table == "" && (in.Columns != nil || in.Where != ""):
		return at.Errorf(`"columns" and "where" go with "table"; a query names its own columns, as in "request_key AS key"`)
	case in.Query != "" && len(in.Writes) > 0 && in.Lock == "":
		return at.At("writes").Errorf(`"writes" with a query needs "lock", such as: SELECT 1 FROM t WHERE id = @id FOR UPDATE`)
	}
	if err := checkNames(at.At("columns"), "column name", IntentionColumns); err != nil {
		return err
	}
	for _, name := range []string{"key", "state", "created_at"} {
		if in.Table != "" && in.Columns[name] == "" {
			return at.At("columns").Errorf(`"columns" needs %q, with the name of the column that holds it`, name)
		}
	}
	if err := checkNames(at.At("states"), "state", []string{"in_progress", "succeeded", "failed_retryable", "failed_final", "unknown"}); err != nil {
		return err
	}
	meanings := map[string]dossier.State{}
	for _, state := range dossier.States {
		for _, value := range in.States[state] {
			if other, taken := meanings[value]; taken && other != state {
				return at.At("states", string(state)).Errorf("%q is listed under both %s and %s; keep one", value, other, state)
			}
			meanings[value] = state
		}
	}
	if err := checkNames(at.At("writes"), "writable state", []string{"succeeded", "failed_retryable", "failed_final"}); err != nil {
		return err
	}
	for state, statements := range in.Writes {
		if len(in.States) > 0 && len(in.States[state]) == 0 {
			return at.At("writes", string(state)).Errorf(`%s is under "writes" but has no value under "states"; add one`, state)
		}
		if in.Query != "" && len(statements) == 0 {
			return at.At("writes", string(state)).Errorf("with a query, %s needs the statement that makes the query show it", state)
		}
	}
	return nil
}

func checkQueue(q Queue, f *Flow) error {
	fields := q.Source.At("fields")
	if err := checkNames(fields, "field name", MessageFields); err != nil {
		return err
	}
	switch {
	case q.Type == "":
		return q.Source.Errorf(`a queue needs "type"`)
	case q.Fields["key"] == "" && q.Fields["match"] == "":
		return fields.Errorf(`"fields" needs "key" (where a message holds its idempotency key), or "match"`)
	case q.Fields["key"] == "" && (f.Intentions == nil || (f.Intentions.Table != "" && f.Intentions.Columns["match"] == "")):
		return fields.Errorf(`"match" needs intentions that map "match" too: the key comes from them`)
	}
	return nil
}

func checkReplay(f *Flow, at Block) error {
	r := f.Replay
	switch r.Via {
	case ViaQueue, ViaCommand:
		if len(f.Queues) == 0 {
			return at.Errorf(`"via: %s" needs "queues"`, r.Via)
		}
		if r.Via == ViaCommand && (len(r.Command) == 0 || strings.ContainsAny(r.Command[0], "{}")) {
			return at.At("command").Errorf(`"via: command" needs "command": a program, then its arguments, as in [php, artisan, "queue:retry", "{uuid}"]`)
		}
	case ViaHTTP:
		u, err := url.Parse(r.URL)
		if err != nil || u.Host == "" || (u.Scheme != "http" && u.Scheme != "https") {
			return at.At("url").Errorf(`"via: http" needs "url", such as https://shop.internal/payments`)
		}
	default:
		return at.At("via").Errorf("%s", UnknownName(`"via"`, r.Via, []string{ViaQueue, ViaHTTP, ViaCommand}))
	}
	if a := r.Approval; a != nil {
		if count, err := strconv.Atoi(a.AboveCount); a.AboveCount != "" && (err != nil || count < 0) {
			return at.At("approval", "above_count").Errorf("%q is not a whole number; write digits only", a.AboveCount)
		}
		if a.AboveCount == "" && len(a.AboveAmount) == 0 {
			return at.At("approval").Errorf(`"approval" needs "above_count", "above_amount" or both`)
		}
	}
	return nil
}

// checkNames refuses keys of a mapping that are not among known.
func checkNames(mapping Block, what string, known []string) error {
	keys := mapping.Keys()
	for _, key := range keys {
		if !slices.Contains(known, key) {
			return mapping.At(key).Errorf("%s", UnknownName(what, key, known))
		}
	}
	if slices.Contains(keys, "amount_minor") && slices.Contains(keys, "amount_decimal") {
		return mapping.At("amount_decimal").Errorf(`map "amount_minor" or "amount_decimal", not both`)
	}
	return nil
}
