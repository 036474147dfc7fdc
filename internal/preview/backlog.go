package preview

import (
	"context"
	"slices"
)

// Uncollected is the count of failed messages that are still in a broker, and so in no dossier.
type Uncollected struct {
	Queue string `json:"queue"`
	Count int    `json:"count"`
}

// Backlog asks the flows' brokers what waits to be collected. It takes no message.
func Backlog(ctx context.Context, flows []*Flow) ([]Uncollected, error) {
	var found []Uncollected
	var asked []string
	for _, flow := range flows {
		for _, binding := range flow.Bindings {
			for _, queue := range binding.Description.Backlogs {
				if slices.Contains(asked, queue.Source()) {
					continue
				}
				asked = append(asked, queue.Source())
				waiting, err := queue.Waiting(ctx)
				if err != nil {
					return nil, err
				}
				if waiting > 0 {
					found = append(found, Uncollected{Queue: queue.Name(), Count: waiting})
				}
			}
		}
	}
	return found, nil
}
