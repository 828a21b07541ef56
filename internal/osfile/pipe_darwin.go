package osfile

import "os"

// WidenPipe does nothing: the system sizes pipes by itself.
func WidenPipe(*os.File, int) {}
