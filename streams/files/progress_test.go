package files_test

import (
	"testing"

	"github.com/goeden/goeden/internal/flow"
	"github.com/goeden/goeden/internal/probe"
	"github.com/goeden/goeden/streams/files"
)

func TestProgressEndsAtTheSizeOfTheFiles(t *testing.T) {
	const text = "\ufefftitle\na,b\n1,2\n3,4"
	paths := []string{tree(t, map[string]string{"plain": text, "gzip": gzipped(text), "zstd": zstandard(text)})}
	total := int64(len(text + gzipped(text) + zstandard(text)))
	for _, size := range []int{1, 1000} {
		pe := probe.New(false)
		ctx := flow.WithHooks(t.Context(), flow.Hooks{Process: pe.Main()})
		_, err := records(ctx, files.CSV(paths, files.SkipLines(1), files.Header(), files.SplitSize(size)))
		must(t, err)
		same(t, []probe.Count{{Name: "input bytes", Done: total, Expected: total}}, pe.Report(false).Counts)
	}
}
