// Package parquet reads and writes Apache Parquet files as streams of structs. It gives
// the splits and parts of package files, whose paths, options and output folders apply.
//
//	type sale struct {
//		Shop  string
//		Price float64   `parquet:"unit_price"`
//		Day   time.Time `parquet:",date"`
//		Tags  []string
//		Note  *string
//	}
//
//	sales := parquet.Read[sale]([]string{"sales"}, files.Where("day", ">=", march))
//
// Each exported field has a column, found from its name or its tag as in [files.CSVOf].
// A slice or an array is a list, a map is a map, and a struct is a group. A pointer or an
// sql.Null is optional: it has no value if the column is null or absent.
//
//	`parquet:"name"`       the column's name
//	`parquet:",omitempty"` a null is the zero value
//	`parquet:",date"`      a time.Time is written as a date
//	`parquet:",nanos"`     or in this unit: millis, micros or nanos. It is also the unit of a time.Duration.
//	`parquet:"-"`          the field has no column
//
// # Reading columns
//
// Each file is matched on its own, so the files of one folder may order their columns differently,
// or widen them.
//
//   - An integer fills any integer or float type that holds it exactly.
//   - A float, double, half-precision float or decimal fills the nearest float64 or float32, or an
//     integer type if it is whole.
//   - A string, an enum, JSON or other bytes fill a string, a []byte, a byte array of that length,
//     or a time.Time as a CSV cell does. A UUID fills a [16]byte.
//   - A date, a timestamp in any unit or an INT96 fills a time.Time in UTC. A timestamp with no
//     zone is read as UTC.
//   - A time of day fills a time.Duration since midnight. An integer in a time.Duration counts
//     nanoseconds, unless the tag gives a unit. For a file that Arrow or pandas wrote, the tag must
//     give it.
//   - A list, in the present layout or an older one, fills a slice or an array of that length.
//   - A map fills a map, or a slice of structs with a Key and a Value. A key that comes twice in a
//     map is an error.
//   - A group fills a struct that has all or some of its fields.
//
// Any column of single values also fills a string or an encoding.TextUnmarshaler, with its exact
// text. So a string or a big.Rat keeps every digit of a decimal.
//
// A null is nil in a pointer, a slice or a map, not valid in an sql.Null, and "" in a string. In
// any other field it is an error, unless the field is tagged omitempty. For nulls inside a list,
// use []*T. At least one field must have a column.
//
// Dates are in the Gregorian calendar. If a footer shows that Spark wrote those before 1582 in the
// Julian calendar, they keep their year, month and day in UTC.
//
// # Writing columns
//
//   - A bool, integer or float is the type of that size and sign.
//   - A string is a string, and so is a type with MarshalText and UnmarshalText. So a big.Rat is
//     written as a fraction such as 1/20. There is no way to write a decimal column.
//   - A []byte or a byte array is bytes.
//   - A time.Time is a timestamp in UTC, in microseconds unless the tag says otherwise. A date must
//     be midnight in UTC.
//   - A time.Duration is an integer, in nanoseconds unless the tag says otherwise.
//   - A nil slice or map is a null, and so is a zero value under omitempty.
//
// # What is supported
//
// The codecs are Snappy, zstd, gzip, Brotli, and LZ4 in its raw and its Hadoop form. The encodings
// are plain, dictionary, RLE, the three delta encodings and byte stream split, in pages of both
// versions. These are refused by name: LZO, levels in the old BIT_PACKED encoding, INTERVAL and
// VARIANT columns, encryption, and columns kept in another file.
//
// A page's checksum is verified if it has one. Each size in a file is checked against the bytes
// that are there before memory is taken for it. A page may have 256 MiB, and the lists and maps of
// a record 64 MiB. [files.MaxRecord] raises both. A footer may have 256 MiB, and about 2 million
// column chunks.
package parquet

import (
	"context"
	"fmt"
	"io"
	"iter"
	"reflect"

	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/streams/files"
	"github.com/goeden/goeden/streams/files/internal/columnar"
)

// Read returns the splits of Parquet files, whose rows are decoded into the struct T. A
// split is one or more row groups, of which only T's columns are read.
//
// A missing column, a null in a field that cannot be empty, and a value that does not
// fit its field are errors that name the file and the column. The options that apply are
// [files.Where], [files.WhereFolder], [files.SplitSize], [files.MaxRecord], [files.Inline] and [files.Stdin].
//
// The caller reads the footer of each large file. Small files are grouped, and left to the workers.
// Standard input or a pipe is first copied to a temporary file, since the footer comes last. Under
// Inline, the splits carry the wanted columns.
//
// A worker reads ahead by up to 32 MiB, and holds one page and the dictionary of each column. Rows
// that name the same entry of a dictionary share its string.
//
// Where compares what the field holds. So a number in a string field is compared as text, and a
// null under omitempty as zero.
func Read[T any](paths []string, options ...files.Option) streams.Stream[files.Split[T]] {
	splits := host.Splits(formatName, reflect.TypeFor[T](), paths, options)
	return streams.HandOver(streams.Map(splits, func(_ context.Context, s files.Split[struct{}]) (files.Split[T], error) {
		return files.Split[T](s), nil
	}))
}

// Write writes one partition of a folder as the file part-NNNNN.parquet, and yields its
// receipt for [files.Folder.Commit]. Pages are compressed with Snappy, or as
// [files.Folder.Compressed] asks.
//
// It refuses a record that [Read] would not read back equal, such as a time that is finer
// than its unit, which by default is the microsecond. The option that applies is
// [files.MaxRecord].
//
// A row group ends after 131,072 rows or 32 MiB. Pages have checksums, strings have dictionaries,
// and columns have statistics.
func Write[T any](folder files.Folder, partition int, records streams.Stream[T], options ...files.Option) streams.Stream[files.Part] {
	compression, maxRecord, err := host.WriterSettings(folder, options)
	if err != nil {
		records.Close()
		return streams.Fail[files.Part](err)
	}
	return files.Write(folder.Compressed(""), partition, formatName, records, func(w io.Writer, records iter.Seq[T]) error {
		var record T
		value := reflect.ValueOf(&record).Elem()
		file, err := newWriter(w, value.Type(), string(compression), maxRecord)
		if err != nil {
			return err
		}
		for record = range records {
			if err := file.Write(value); err != nil {
				return err
			}
		}
		return file.Close()
	})
}

// host is package files, which lists, cuts and opens the files.
var host = columnar.Settings(files.Option(nil))

const formatName = "parquet"

// fileFormat is what package files calls.
type fileFormat struct{}

func init() { columnar.Register(formatName, fileFormat{}) }

func (fileFormat) Fields(record reflect.Type) (all []columnar.Field, _ error) {
	if err := checkRecord(record); err != nil {
		return nil, fmt.Errorf("parquet.Read: %w", err)
	}
	fields, err := fieldsOf(record)
	for _, f := range fields {
		all = append(all, f.Field)
	}
	return all, err
}
