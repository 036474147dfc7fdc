package table

import (
	"bytes"
	"maps"
	"regexp"
	"strings"

	"github.com/reprise/reprise/internal/queues"
)

// Active Job passes a record as {"_aj_globalid": "gid://shop/Spree::Payment/12"}.
const (
	globalIDPath = "globalid:"
	globalIDKey  = "_aj_globalid"
)

var globalID = regexp.MustCompile(`^gid://[^/]+/([\w:]+)/([\w-]+)(?:\?.*)?$`)

// records gives the id of each model's record among a job's arguments. A model that has several records there is
// left out, since none of them stands for the job.
func (p payload) records() map[string]string {
	if !bytes.Contains(p.Body, []byte(globalIDKey)) {
		return nil
	}
	ids := map[string]string{}
	ambiguous := map[string]bool{}
	queues.Scalars(p.Root, "", func(path, text string) bool {
		parts := globalID.FindStringSubmatch(text)
		if parts == nil || !strings.HasSuffix(path, globalIDKey) {
			return true
		}
		model := parts[1]
		if known, seen := ids[model]; seen && known != parts[2] {
			ambiguous[model] = true
		}
		ids[model] = parts[2]
		return true
	})
	maps.DeleteFunc(ids, func(model, _ string) bool { return ambiguous[model] })
	return ids
}
