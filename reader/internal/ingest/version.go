package ingest

// Version tells one state of a pinned input from any other. It is empty for all other inputs.
func (s *Source) Version() string {
	if s.pinned == nil {
		return ""
	}
	return s.pinned.Version
}
