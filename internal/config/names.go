package config

import (
	"fmt"
	"slices"
)

// Names lists the flow's name, then its former ones.
func (f *Flow) Names() []string { return append([]string{f.Name}, f.Was...) }

// checkFormerNames makes sure that the history under each name goes to one flow.
func (c *Config) checkFormerNames(f *Flow) error {
	at := f.Source.At("was")
	for i, name := range f.Was {
		other := slices.IndexFunc(c.Flows, func(other *Flow) bool { return other != f && slices.Contains(other.Was, name) })
		switch {
		case name == "" || slices.Contains(f.Was[:i], name):
			return at.Fault(`"was" has an empty name, or the same name twice`, "list each former name once")
		case c.Flow(name) != nil:
			return at.Fault(fmt.Sprintf("%s is the name of a flow in this file, which keeps its history", name),
				`remove it from "was", or give that flow another name`)
		case other >= 0:
			return at.Fault(fmt.Sprintf(`flow %s has %s under "was" too`, c.Flows[other].Name, name),
				"keep it in the flow that took its keys over")
		}
	}
	for _, name := range f.Names() {
		if slices.Contains(c.UnrelatedFlows, name) {
			return c.Source.At("unrelated_flows").Fault(
				fmt.Sprintf("%s is a name of flow %s, whose history would be ignored", name, f.Name), "remove it from this list")
		}
	}
	return nil
}
