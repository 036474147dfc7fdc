package doctor

import (
	"slices"
	"strings"

	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/setup/sample"
)

const (
	blindRisk = "a key that is already on its way there may be replayed"
	brokerFix = `if it is a broker, use "via: command", and replay only while that queue is short`
)

// checkLiveQueue says where a message could wait, or be at work, without reprise knowing.
// It believes only what the adapter claims: a queue that says nothing of itself is blind.
func checkLiveQueue(c *check, b *preview.Binding, messages []*sample.Message) {
	described := b.Description
	switch {
	case described.ExpiresHandBacks:
		c.add(OK, "the live messages of %s are out of sight, so a dossier is in-flight for %s after each try; "+
			"a hand-back cannot be taken back, and expires when --wait ends", b.Name, duration(described.RetryWindow))
		if described.Origins != nil {
			checkOrigins(c, b, messages)
		}
	case !described.SeesLive:
		fix := brokerFix
		if described.Blind.Fix != "" {
			fix = described.Blind.Fix + "; " + brokerFix
		}
		c.add(Warning, "the live queue of %s cannot be seen: %s", b.Name, blindRisk).
			fix("%s", fix).at(described.Blind.In(b.Source))
	case described.Origins != nil:
		checkOrigins(c, b, messages)
	}
	if described.Doubt != nil {
		if doubt := described.Doubt(); doubt != nil {
			c.add(Warning, "%s", doubt.Text).fix("%s", doubt.Fix).at(doubt.In(b.Source))
		}
	}
	takeBack := "a hand-back that no worker takes stays in the queue"
	if described.CanTakeBack {
		takeBack = "a hand-back can be taken back"
	}
	if described.HiddenFor > 0 {
		c.otherwise("the messages that wait for %s are in sight, and those that a worker holds are within %s; %s",
			b.Name, duration(described.HiddenFor), takeBack)
	}
	c.otherwise("the messages that wait for %s, or that a worker holds, are in sight; %s", b.Name, takeBack)
}

// checkOrigins warns of the live queues from which messages come, and which the adapter does not read.
func checkOrigins(c *check, b *preview.Binding, messages []*sample.Message) {
	origins := b.Description.Origins
	unseen := slices.DeleteFunc(sample.Origins(messages), func(name string) bool {
		return slices.Contains(origins.Known, name)
	})
	at := b.Source.At(origins.Key)
	otherwise := brokerFix
	if origins.OnBroker != "" {
		otherwise = origins.OnBroker + "; " + strings.Replace(brokerFix, "a broker", "another broker", 1)
	}
	switch {
	case len(unseen) > 0:
		c.add(Warning, "messages come from %s %s, which is not known to be in this database: %s",
			origins.Noun, firstFew(unseen), blindRisk).
			fix("if it is, add it under %q; %s", origins.Key, otherwise).at(at)
	case len(origins.Known) == 0:
		c.add(Warning, "no %s is known to be in this database, so the live queue may be out of sight: %s",
			origins.Noun, blindRisk).
			fix("if one is, add it under %q; %s", origins.Key, otherwise).at(at)
	}
}
