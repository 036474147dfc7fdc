package simulator

// Payments lists the PaymentIntents of the simulator's own account, for a test that shows them through another API.
func (s *Simulator) Payments() []Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lapse()
	var found []Object
	for _, o := range s.objects {
		if o.Kind == PaymentIntent && o.Account == "" {
			found = append(found, *o)
		}
	}
	return found
}

// ShownReference is the reference as the provider shows it: perhaps none, or a misspelt one.
func (o Object) ShownReference() string { return o.tag() }
