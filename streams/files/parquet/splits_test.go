package parquet_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go/format"

	"github.com/goeden/goeden/eden"
	"github.com/goeden/goeden/rts/rtstest"
	"github.com/goeden/goeden/skeletons"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/streams/files"
	"github.com/goeden/goeden/streams/files/parquet"
)

type sale struct {
	ID   int
	Shop string
}

const groupRows = 1 << 17

func TestRowGroups(t *testing.T) {
	want := make([]sale, groupRows+10)
	for i := range want {
		want[i] = sale{i, "early"}
		if i >= groupRows {
			want[i].Shop = "late"
		}
	}
	path := written(t, want...)
	splits := func(options ...files.Option) []files.Split[sale] {
		all, err := streams.Collect(t.Context(), parquet.Read[sale]([]string{path}, append(options, files.SplitSize(1))...))
		must(t, err)
		return all
	}
	same(t, 2, len(splits()))
	same(t, true, slices.Equal(want, read[sale](t, path, files.SplitSize(1))))
	says(t, splits()[1].ForEach(t.Context(), func(s sale) error {
		if s.ID == groupRows+4 {
			return errors.New("mine")
		}
		return nil
	}), path+", row "+strconv.Itoa(groupRows+5), "mine")

	shops, err := streams.Collect(t.Context(), parquet.Read[struct{ Shop string }]([]string{path}, files.SplitSize(1)))
	must(t, err)
	same(t, true, shops[0].Size() < splits()[0].Size()/100)

	same(t, 1, len(splits(files.Where("id", ">=", groupRows))))
	same(t, 2, len(splits(files.Where("id", ">=", groupRows-1))))
	same(t, 1, len(splits(files.Where("shop", "!=", "early"))))
	same(t, 0, len(splits(files.Where("shop", "=", "a", "f", "z"))))

	// What is skipped, or not wanted, is not decoded.
	data, err := os.ReadFile(path)
	must(t, err)
	data[1000]++
	damaged := saved(t, data)
	says(t, failure[sale](t, damaged), "checksum")
	same(t, want[groupRows+8:], read[sale](t, damaged, files.Where("id", ">", groupRows+7)))
	same(t, len(want), len(read[struct{ Shop string }](t, damaged)))

	ctx, cancel := context.WithCancel(t.Context())
	err = splits()[0].ForEach(ctx, func(sale) error {
		cancel()
		return nil
	})
	same(t, context.Canceled.Error(), err.Error())
	before := splits()
	must(t, os.WriteFile(path, data, 0o666))
	says(t, before[1].ForEach(t.Context(), func(sale) error { return nil }), "when it was listed")
}

func TestAChunkLargerThanTheReadAhead(t *testing.T) {
	const size = 33 << 20
	d := column(format.ByteArray, nil, string(make([]byte, size)), "last")
	got := valuesOf[string](t, d.save(t))
	same(t, []any{size, "last"}, []any{len(got[0]), got[1]})
}

func TestStatisticsNeverHideARecord(t *testing.T) {
	same(t, []uint32{1 << 31}, valuesOf[uint32](t, written(t, one[uint32]{1}, one[uint32]{1 << 31}), files.Where("v", ">", 5)))
	same(t, []float64{2}, valuesOf[float64](t, written(t, one[float64]{math.NaN()}, one[float64]{2}), files.Where("v", "!=", 5)))
	same(t, []string{"9"}, valuesOf[string](t, written(t, one[int]{9}, one[int]{10}), files.Where("v", ">", "5")))
	same(t, []string{""}, valuesOf[string](t, written(t, one[*string]{new("b")}, one[*string]{}), files.Where("v", "<", "a")))
	says(t, failure[one[int]](t, written(t, one[*int]{}), files.Where("v", "=", 1)), "null")

	// Older writers compared bytes as if they were signed.
	d := column(format.ByteArray, nil, "é", "a")
	d.editFooter = func(m *format.FileMetaData) {
		m.RowGroups[0].Columns[0].MetaData.Statistics = format.Statistics{Min: []byte("é"), Max: []byte("a")}
	}
	same(t, []string{"é"}, valuesOf[string](t, d.save(t), files.Where("v", ">", "z")))
}

func TestFoldersFillFields(t *testing.T) {
	type dated struct {
		ID    int
		Day   time.Time
		Shop  string
		Floor *int
	}
	folder := t.TempDir()
	must(t, write(t, filepath.Join(folder, "day=2025-03-04/shop=other/floor=2"), sale{1, "own"}))
	must(t, write(t, filepath.Join(folder, "day=2025-03-05/floor=__HIVE_DEFAULT_PARTITION__"), sale{2, ""}))
	fourth := time.Date(2025, 3, 4, 0, 0, 0, 0, time.UTC)
	want := []dated{{1, fourth, "own", new(2)}, {2, fourth.AddDate(0, 0, 1), "", nil}}
	same(t, want, read[dated](t, folder))
	same(t, want, read[dated](t, folder, files.Inline()))
	same(t, want[1:], read[dated](t, folder, files.Where("day", ">", fourth)))
	same(t, want[:1], read[dated](t, folder, files.Where("shop", "=", "own"))) // the column counts, not its folder
	skipped, err := streams.Collect(t.Context(), parquet.Read[dated]([]string{folder}, files.Inline(), files.Where("day", "<", fourth)))
	must(t, err)
	same(t, 0, len(skipped))
	says(t, failure[struct{ Day int }](t, folder), `its folder gives Day the value "2025-03-04"`)
	says(t, failure[struct{ Floor int }](t, folder), "cannot be empty")

	must(t, os.WriteFile(filepath.Join(folder, "day=2025-03-04", "damaged.parquet"), []byte("PAR1"), 0o600))
	says(t, failure[dated](t, folder, files.Where("day", ">", fourth)), "damaged.parquet", "files.WhereFolder")
	same(t, want[1:], read[dated](t, folder, files.WhereFolder("day", ">", fourth)))
}

func TestWhereFindsAColumnThatOnlySomeFilesHave(t *testing.T) {
	folder := t.TempDir()
	must(t, write(t, filepath.Join(folder, "shop=North"), struct{ ID int }{1}))
	must(t, write(t, filepath.Join(folder, "shop=n1"), sale{2, "North"}))
	same(t, []sale{{1, "North"}, {2, "North"}}, read[sale](t, folder, files.Where("shop", "=", "North")))
}

var farm = skeletons.Farm("copy", func(ctx context.Context, task copying) ([]files.Part, error) {
	shop := func(s sale) string { return s.Shop }
	return streams.Collect(ctx, files.WriteBy(task.Out, task.Split.Records(), "shop", shop, func(out files.Folder, sales streams.Stream[sale]) streams.Stream[files.Part] {
		return parquet.Write(out, task.Partition, sales)
	}))
})

type copying struct {
	Split     files.Split[sale]
	Out       files.Folder
	Partition int
}

func TestWorkersReadAndWrite(t *testing.T) {
	rtstest.Run(t, func(ctx context.Context, t *testing.T) {
		path := written(t, sale{1, "b"}, sale{2, "a"}, sale{3, "b"})
		data, err := os.ReadFile(path)
		must(t, err)
		target := filepath.Join(t.TempDir(), "out")
		out, later := files.NewFolder(target), files.Where("id", ">", 1)
		var tasks []copying
		for _, option := range []files.Option{later, files.SplitSize(1), files.Inline(), files.Stdin(bytes.NewReader(data))} {
			if len(tasks) == 3 {
				path = "-"
			}
			splits, err := streams.Collect(ctx, parquet.Read[sale]([]string{path}, option, later))
			must(t, err)
			tasks = append(tasks, copying{splits[0], out, len(tasks)})
		}
		parts, err := farm.Run(eden.Within(ctx, eden.PEs(ctx)[1:]...), streams.Of(tasks...))
		must(t, err)
		must(t, out.Commit(ctx, streams.FlatMap(parts, func(p []files.Part) streams.Stream[files.Part] { return streams.Of(p...) })))
		same(t, slices.Repeat([]sale{{3, "b"}}, 4), read[sale](t, target, files.Where("shop", "=", "b")))
		same(t, 8, len(read[sale](t, target)))
	})
}
