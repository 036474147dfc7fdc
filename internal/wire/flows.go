package wire

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/reprise/reprise/internal/call"
	"github.com/reprise/reprise/internal/classify"
	"github.com/reprise/reprise/internal/config"
	"github.com/reprise/reprise/internal/dossier"
	"github.com/reprise/reprise/internal/intentions"
	"github.com/reprise/reprise/internal/preview"
	"github.com/reprise/reprise/internal/providers"
)

// newProviders builds every provider, used or not, so that a fault in any block is reported.
func (a *App) newProviders(options Options) (map[string]providers.Provider, error) {
	cfg := a.Config
	byName := map[string]providers.Provider{}
	for _, name := range slices.Sorted(maps.Keys(cfg.Providers)) {
		block := cfg.Source.At("providers", name)
		if name == config.NoProvider {
			return nil, block.Fault(`"none" is how a flow says that it has no provider`, "give this one another name")
		}
		env := providers.Env{Dir: cfg.Dir, Zone: cfg.Timezone.Location, Clock: options.Clock, Database: a.database}
		if options.Hooks != nil {
			env.Hooks = options.Hooks(name)
		}
		provider, err := a.newProvider(block, env)
		if err != nil {
			return nil, err
		}
		byName[name] = provider
	}
	return byName, nil
}

// newProvider returns nil for "type: none".
func (a *App) newProvider(block config.Block, env providers.Env) (providers.Provider, error) {
	_, options := block.Split("type")
	name := block.At("type").Text()
	if name == config.NoProvider {
		return nil, options.Decode(&struct{}{})
	}
	kind, known := a.Adapters.Provider(name)
	if !known {
		return nil, block.At("type").Unknown(`provider "type"`, name, a.Adapters.ProviderNames())
	}
	return kind.New(options, env)
}

// addFlow gives a flow its readers, and the engine its writers. provider is nil in a local flow.
func (a *App) addFlow(configured *config.Flow, provider providers.Provider) error {
	if provider != nil && provider.Info().ByParent && !mayGiveParent(configured) {
		return a.Config.Source.At("providers", configured.Provider).Fault(
			fmt.Sprintf(`provider %s has no "reference", and flow %s maps no "parent"`, configured.Provider, configured.Name),
			`set "reference" if refunds carry one, or else map "parent" to the provider's id of the refunded payment`)
	}
	flow := &preview.Flow{Flow: configured, Provider: provider}
	flow.Policy = policy(flow)
	if flow.Intentions != nil {
		flow.Records = intentions.NewReader(a.Sources.DB, configured, a.Config.Timezone.Location)
		flow.Records.Matters = flow.Policy.IsIndeterminate
		a.engine.Records[flow] = intentions.NewWriter(flow.Records)
	}
	a.Sources.Flows = append(a.Sources.Flows, flow)
	for _, queue := range flow.Queues {
		if err := a.bind(flow, queue); err != nil {
			return err
		}
	}
	return nil
}

// mayGiveParent reports whether a flow maps "parent". A query's columns are not known until it runs.
func mayGiveParent(flow *config.Flow) bool {
	if in := flow.Intentions; in != nil && (in.Query != "" || in.Columns["parent"] != "") {
		return true
	}
	return slices.ContainsFunc(flow.Queues, func(queue config.Queue) bool { return queue.Fields["parent"] != "" })
}

// policy gathers what classification needs to know of a flow and of its provider.
func policy(flow *preview.Flow) classify.Policy {
	p := classify.Policy{
		Local:          flow.Local(),
		HasIntentions:  flow.Intentions != nil,
		SendsKey:       flow.SendsKey,
		QuietPeriod:    time.Duration(flow.QuietPeriod),
		StaleAfter:     time.Duration(flow.StaleAfter),
		ConvergeWithin: time.Duration(flow.ConvergeWithin),
		Final:          flow.Errors.Final,
		Indeterminate:  flow.Errors.Indeterminate,
	}
	if flow.Intentions != nil {
		p.Retention = time.Duration(flow.Intentions.Retention)
		_, p.WritesSucceeded = flow.Intentions.Writes[dossier.Succeeded]
	}
	if flow.Provider != nil {
		info := flow.Provider.Info()
		p.KeyLifetime = info.KeyLifetime
		p.ByParent = info.ByParent
		p.ProviderIndeterminate = info.Indeterminate
	}
	switch {
	case flow.Finish.Calls():
		p.Finish = classify.FinishByCall
	case flow.Finish.Via == config.ViaReplay:
		p.Finish = classify.FinishByReplay
	}
	p.MaxFinishes = config.DefaultMaxReplays
	if r := flow.Replay; r != nil {
		p.MaxFinishes = int(r.MaxReplays)
		p.Replays = true
		p.ViaQueue = r.Via == config.ViaQueue
		p.ViaHTTP = r.Via == config.ViaHTTP
		p.MaxReplays = int(r.MaxReplays)
		if !p.ViaQueue {
			p.Unsendable = call.Unsendable(&r.Call)
		}
	}
	return p
}
