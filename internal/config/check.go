package config

import (
	"fmt"
	"maps"
	"net/url"
	"slices"
)

// checkFlow refuses what can be seen to be wrong without a connection.
func (c *Config) checkFlow(f *Flow) error {
	if err := c.checkSources(f); err != nil {
		return err
	}
	if err := checkPerReference(f); err != nil {
		return err
	}
	if err := c.checkAfter(f); err != nil {
		return err
	}
	if err := c.checkFormerNames(f); err != nil {
		return err
	}
	if f.Intentions != nil {
		if err := checkIntentions(f.Intentions, f.Source.At("intentions")); err != nil {
			return err
		}
	}
	for _, queue := range f.Queues {
		if err := checkQueue(queue, f); err != nil {
			return err
		}
	}
	if err := checkFinish(f, f.Source.At("finish")); err != nil {
		return err
	}
	if f.Replay == nil {
		return nil
	}
	return checkReplay(f, f.Source.At("replay"))
}

// checkSources requires somewhere to find dossiers, and someone to ask about them.
func (c *Config) checkSources(f *Flow) error {
	at := f.Source
	_, declared := c.Providers[f.Provider]
	switch {
	case f.Provider == "":
		return at.Errorf(`flow %s needs "provider": a name from "providers", `+
			`or "none" if its intention commits with its effect`, f.Name)
	case !declared && !f.Local():
		known := append(slices.Collect(maps.Keys(c.Providers)), NoProvider)
		return at.At("provider").Unknown("provider", f.Provider, known)
	case f.Intentions == nil && len(f.Queues) == 0:
		return at.Errorf(`flow %s needs "intentions", "queues" or both`, f.Name)
	case f.Local() && (f.Intentions == nil || f.Intentions.Retention == 0):
		return at.At("intentions").Errorf(`local flow %s needs "intentions" with their "retention" `+
			"(a duration, or forever): a missing row proves nothing once rows are purged", f.Name)
	}
	return nil
}

func checkPerReference(f *Flow) error {
	at := f.Source.At("per_reference")
	switch {
	case f.PerReference == "" || f.PerReference == PerReferenceOne:
		return nil
	case f.PerReference != PerReferenceMany:
		return at.Unknown(`"per_reference"`, f.PerReference, []string{PerReferenceOne, PerReferenceMany})
	case f.Local():
		return at.Fault(`"per_reference" counts effects at a provider, and this flow has none`, "remove it")
	case f.Intentions == nil || (!f.Intentions.Kit && f.Intentions.Query == "" && f.Intentions.Columns["external_id"] == ""):
		return at.Fault(`"per_reference: many" tells effects apart by the id that each intention stores`,
			`map "external_id" under the intentions' "columns"`)
	}
	return nil
}

func (c *Config) checkAfter(f *Flow) error {
	at := f.Source.At("after")
	others := slices.DeleteFunc(c.Source.At("flows").Keys(), func(name string) bool { return name == f.Name })
	for _, name := range f.After {
		if !slices.Contains(others, name) {
			return at.Unknown("earlier flow", name, others)
		}
	}
	if c.comesAfter(f, f.Name, map[string]bool{}) {
		return at.Fault(fmt.Sprintf("flow %s comes after itself through other flows", f.Name), `remove one "after"`)
	}
	return nil
}

// comesAfter reports whether f follows the flow called name, directly or through others.
func (c *Config) comesAfter(f *Flow, name string, seen map[string]bool) bool {
	if f == nil || seen[f.Name] {
		return false
	}
	seen[f.Name] = true
	return slices.ContainsFunc(f.After, func(earlier string) bool {
		return earlier == name || c.comesAfter(c.Flow(earlier), name, seen)
	})
}

func checkQueue(q Queue, f *Flow) error {
	fields := q.Source.At("fields")
	if err := checkNames(fields, "field name", MessageFields); err != nil {
		return err
	}
	// A query's columns are not known until it runs.
	mayMapMatch := f.Intentions != nil && (f.Intentions.Table == "" || f.Intentions.Columns["match"] != "")
	switch {
	case q.Type == "":
		return q.Source.Errorf(`a queue needs "type"`)
	case q.Fields["key"] == "" && q.Fields["match"] == "":
		return fields.Errorf(`"fields" needs "key" (where a message holds its idempotency key), or "match"`)
	case q.Fields["key"] == "" && !mayMapMatch:
		return fields.Errorf(`"match" needs intentions that map "match" too: the key comes from them`)
	}
	return checkItems(q)
}

// checkNames refuses keys of a mapping that are not among known.
func checkNames(mapping Block, what string, known []string) error {
	keys := mapping.Keys()
	for _, key := range keys {
		if !slices.Contains(known, key) {
			return mapping.At(key).Unknown(what, key, known)
		}
	}
	if slices.Contains(keys, "amount_minor") && slices.Contains(keys, "amount_decimal") {
		return mapping.At("amount_decimal").Errorf(`map "amount_minor" or "amount_decimal", not both`)
	}
	return nil
}

// isWebAddress reports whether text is an http or https URL with a host.
func isWebAddress(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}
