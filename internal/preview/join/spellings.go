package join

// spellingIndex finds intentions by their folded key. It is filled at the first need, which most joins never have.
type spellingIndex struct {
	join   *Join
	folded map[string]*entry
}

// other returns, for a dossier with no intention, one that has an intention under another spelling of the key.
func (s *spellingIndex) other(e *entry) *entry {
	if e.Intention != nil || e.Key == "" {
		return nil
	}
	if s.folded == nil {
		s.folded = map[string]*entry{}
		for id, candidate := range s.join.entries {
			if candidate.Intention != nil {
				s.folded[Fold(id.Key)] = candidate
			}
		}
	}
	if found := s.folded[Fold(e.Key)]; found != nil && found.Key != e.Key {
		return found
	}
	return nil
}
