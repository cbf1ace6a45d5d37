package eden

import "context"

// Memory returns how many bytes of data a skeleton should keep on one PE.
func Memory(context.Context) int { return 1 << 30 }
