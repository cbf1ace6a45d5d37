package files_test

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/goeden/goeden/internal/testing/memstore"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/streams/files"
)

func TestWhereKeepsTheRecordsThatMeetIt(t *testing.T) {
	type reading struct {
		ID    uint8
		Level *float32
		Site  sql.NullString
		Sound bool
	}
	table := file(t, "in", "id,level,site,sound\n1,0.1,a,true\n2,,b,false\n3,NaN,,true\n4,7,c,false\n")
	lines := file(t, "in", `{"id":1,"level":0.1,"site":"a","sound":true}`+"\n"+`{"id":2,"site":"b"}`+"\n"+`{"id":3,"sound":true}`+"\n"+`{"id":4,"level":7,"site":"c"}`)
	for want, options := range map[string][]files.Option{
		"1":   {files.Where("level", "=", 0.1)},
		"4":   {files.Where("level", "!=", 0.1)},
		"14":  {files.Where("level", "<=", 7)},
		"12":  {files.Where("id", "<", 3)},
		"34":  {files.Where("id", ">", 2.0)},
		"24":  {files.Where("site", "=", "c", "x", "b")},
		"2":   {files.Where("site", "!=", "c", "a")},
		"3":   {files.Where("sound", "=", true), files.Where("id", ">=", 3)},
		"":    {files.Where("id", ">", 255)},
		"123": {files.Where("ID", "!=", 4), files.Inline(), files.SplitSize(1)},
	} {
		for _, splits := range []streams.Stream[files.Split[reading]]{files.CSVOf[reading](table, options...), files.JSONLines[reading](lines, options...)} {
			got := ""
			for _, r := range read(t, splits) {
				got += fmt.Sprint(r.ID)
			}
			same(t, want, got)
		}
	}
	for want, option := range map[string]files.Option{
		`"==" is not one of`: files.Where("id", "==", 1),
		"no value":           files.Where[int]("id", "="),
		"takes one value":    files.Where("id", "<", 1, 2),
		"int 256 cannot":     files.Where("id", "<", 256),
		"int -1 cannot":      files.Where("id", ">", -1),
		"float64 1.5 cannot": files.Where("id", ">", 1.5),
		"float64 NaN cannot": files.Where("level", "=", math.NaN()),
		"string 1 cannot":    files.Where("id", "=", "1"),
		"int 97 cannot":      files.Where("site", "=", 97),
		`no field "leval"`:   files.Where("leval", "=", 1),
	} {
		says(t, failure(t, files.CSVOf[reading](table, option)), "files.Where", want)
	}
	entries := read(t, files.Entries(files.CSVOf[struct{ ID int }](file(t, "in", "id\n1\nx\n3\n"), files.Where("id", "=", 3))))
	same(t, []string{"x", "3"}, []string{entries[0].Text, entries[1].Text})
}

type monthly struct{ V, Month int }

func TestWhereFolderOpensNoOtherFile(t *testing.T) {
	const unreadable = "PK\x03\x04"
	months := []string{tree(t, map[string]string{
		"month=9/a": unreadable, "month=10/a": "v\n1\n", "month=11/a": "v,month\n2,3\n", "month=__HIVE_DEFAULT_PARTITION__/a": unreadable,
	})}
	late := files.WhereFolder("month", ">", 9)
	same(t, []monthly{{1, 10}, {2, 3}}, read(t, files.CSVOf[monthly](months, late)))
	same(t, []monthly{{1, 10}}, read(t, files.CSVOf[monthly](months, late, files.Where("month", ">", 9))))
	same(t, []struct{ V int }{{1}, {2}}, read(t, files.CSVOf[struct{ V int }](months, late)))
	same(t, []string{"v", "1"}, read(t, files.Lines(months, late, files.WhereFolder("month", "!=", "11"))))
	same(t, nil, read(t, files.Lines(months, files.WhereFolder("month", "=", 12))))
	lines := memstore.New(true, map[string]string{"month=1/a": unreadable, "month=11/a": `{"v": 2}`})
	same(t, []monthly{{2, 11}}, read(t, files.JSONLines[monthly]([]string{lines.URL}, late)))
	same(t, 1, lines.Requests("Open"))

	says(t, failure(t, files.Lines(months, files.WhereFolder("month", "=", true))), `its folder gives month the value "10"`)
	says(t, failure(t, files.Lines(months, files.WhereFolder("year", "=", 1))), "no folder such as year=value")
	says(t, failure(t, files.Lines(months, files.WhereFolder("month", "==", 1))), `files.WhereFolder: "==" is not one of`)
	says(t, failure(t, files.Lines(months, files.Where("month", ">", 9))), "use files.WhereFolder")
	says(t, failure(t, files.CSVOf[monthly](months, files.Where("month", ">", 9))), "files.WhereFolder would skip this file")
}

func TestWhereReadsAFolderAsItsField(t *testing.T) {
	late := files.Where("month", ">", 9)
	months := []string{tree(t, map[string]string{
		"month=9/a": "v\njunk\n", "month=9/b": "", "month=10/a": "v\n1\n", "month=__HIVE_DEFAULT_PARTITION__/a": "v\njunk\n",
	})}
	same(t, []monthly{{1, 10}}, read(t, files.CSVOf[monthly](months, late)))
	says(t, failure(t, files.CSVOf[monthly]([]string{tree(t, map[string]string{"month=junk/a": "v\n1\n"})}, late)), `its folder gives Month the value "junk"`)
	type priced struct{ V, Price float64 }
	prices := []string{tree(t, map[string]string{"price=1.250/a": "v\n1\n"})}
	same(t, []priced{{1, 1250}}, read(t, files.CSVOf[priced](prices, files.DecimalMark(','), files.Where("price", ">", 2))))
}

func TestWhereComparesTheColumnThatContradictsItsFolder(t *testing.T) {
	type sale struct {
		Shop string
		Day  time.Time
	}
	// The folders have the shop in lower case, and the local date.
	want := []sale{{"North", time.Date(2025, 3, 4, 23, 0, 0, 0, time.UTC)}}
	table := []string{tree(t, map[string]string{"day=2025-03-05/shop=north/a": "shop,day\nNorth,2025-03-04T23:00:00Z\n"})}
	lines := []string{tree(t, map[string]string{"day=2025-03-05/shop=north/a": `{"shop": "North", "day": "2025-03-04T23:00:00Z"}`})}
	for _, c := range []struct {
		options []files.Option
		want    []sale
	}{
		{nil, want},
		{[]files.Option{files.Where("shop", "=", "North")}, want},
		{[]files.Option{files.Where("day", "<=", want[0].Day)}, want},
		{[]files.Option{files.Where("shop", "=", "north")}, nil},
	} {
		same(t, c.want, read(t, files.CSVOf[sale](table, c.options...)))
		same(t, c.want, read(t, files.JSONLines[sale](lines, c.options...)))
	}
}

func TestWhereFindsAColumnThatOnlySomeFilesHave(t *testing.T) {
	table := map[string]string{"month=1/a": "v\n1\n", "month=1/b": "v,month\n2,12\n3,1\n", "month=2/a": "v\n4\n", "month=12/a": "v\n5\n"}
	lines := map[string]string{
		"month=1/a":  `{"v": 1}`,
		"month=1/b":  strings.Repeat(`{"v": 3}`+"\n", 10_000) + `{"v": 2, "month": 12}`,
		"month=12/a": `{"v": 5}`,
	}
	onDisk := func(texts map[string]string) []string { return []string{tree(t, texts)} }
	inStore := func(texts map[string]string) []string { return []string{memstore.New(true, texts).URL} }
	december, want := files.Where("month", "=", 12), []monthly{{2, 12}, {5, 12}}
	for _, paths := range []func(map[string]string) []string{onDisk, inStore} {
		same(t, want, read(t, files.CSVOf[monthly](paths(table), december)))
		same(t, want, read(t, files.JSONLines[monthly](paths(lines), december)))
		same(t, len(table["month=1/b"]+table["month=12/a"]), listed(t, files.CSVOf[monthly](paths(table), december))[0].Size())
	}
}

func TestWhereSkipsNoFileThatItCannotAsk(t *testing.T) {
	store := memstore.New(true, map[string]string{"month=1/a": "v\n1\n", "month=1/b": "v,month\n2,12\n"})
	store.Before = func(_ context.Context, method, key string) error {
		if method == "Open" && key == "month=1/b" {
			return fs.ErrPermission
		}
		return nil
	}
	says(t, failure(t, files.CSVOf[monthly]([]string{store.URL}, files.Where("month", "=", 12))), "month=1/b", "permission denied")
}

// A reckoned record has its own idea of its month, which no folder fills.
type reckoned struct{ Month int }

func (r *reckoned) UnmarshalJSON(text []byte) error {
	var given struct{ Quarter int }
	err := json.Unmarshal(text, &given)
	r.Month = 3 * given.Quarter
	return err
}

func TestWhereComparesWhatARecordDecodesItselfTo(t *testing.T) {
	table := []string{tree(t, map[string]string{"month=1/a": `{"quarter": 4}`})}
	same(t, []reckoned{{12}}, read(t, files.JSONLines[reckoned](table, files.Where("month", "=", 12))))
}
