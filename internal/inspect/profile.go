package inspect

import (
	"bytes"
	"context"
	"fmt"
	"runtime/pprof"
	"time"
)

// CPU names the CPU profile, as net/http/pprof does.
const CPU = "profile"

// Profile returns one of runtime/pprof's profiles. A CPU profile takes so long to make.
func Profile(ctx context.Context, name string, debug int, long time.Duration) ([]byte, error) {
	var out bytes.Buffer
	if name != CPU {
		profile := pprof.Lookup(name)
		if profile == nil {
			return nil, fmt.Errorf("there is no profile %q: try profile, heap, allocs or goroutine", name)
		}
		err := profile.WriteTo(&out, debug)
		return out.Bytes(), err
	}
	if err := pprof.StartCPUProfile(&out); err != nil {
		return nil, err
	}
	select {
	case <-time.After(long):
	case <-ctx.Done():
	}
	pprof.StopCPUProfile()
	return out.Bytes(), context.Cause(ctx)
}
