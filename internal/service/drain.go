package service

// AwaitPayments returns once every grab, send and transfer that is under way has been answered.
// After that, none goes by the settings or the packets as they were before the call.
func (s *Service) AwaitPayments() {
	s.paying.Lock()
	defer s.paying.Unlock()
}
