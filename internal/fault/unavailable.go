package fault

import "errors"

// ErrUnavailable matches a failure of S3 that another try may not meet.
var ErrUnavailable = errors.New("S3 is unavailable")
