package privacy

// hasACL is false because, on macOS, a list never stands in for the mode's group bits.
func hasACL(string) bool { return false }
