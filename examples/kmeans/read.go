package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/goeden/goeden/examples/kmeans/lloyd"
	"github.com/goeden/goeden/streams"
	"github.com/goeden/goeden/streams/files"
)

type table struct {
	names  []string // nil without a header
	points []lloyd.Vector
}

// largest keeps the square of a distance finite.
const largest = 1e150

func read(ctx context.Context, path string, separator rune, header bool) (t table, err error) {
	add := func(row files.Record) error {
		cells := row.Fields
		for i := range cells {
			cells[i] = strings.TrimSpace(cells[i])
		}
		switch first := t.names == nil && t.points == nil; {
		case slices.Max(cells) == "":
			return nil // a spreadsheet's empty row
		case first && (header || !slices.ContainsFunc(cells, isNumber)):
			if t.names = cells; cells[0] == "" {
				return errors.New("the first column has no name: name it, or remove it if it only numbers the rows")
			}
			return nil
		}
		point, err := parse(cells)
		t.points = append(t.points, point)
		return err
	}
	err = streams.ForEach(ctx, files.CSV([]string{path}, files.Separator(separator)), func(split files.Split[files.Record]) error {
		return split.Each(ctx, add)
	})
	return t, err
}

// isNumber is generous, so that a first row of bad numbers is not taken for a header.
func isNumber(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return !errors.Is(err, strconv.ErrSyntax)
}

func parse(cells []string) (lloyd.Vector, error) {
	point := make(lloyd.Vector, len(cells))
	for i, cell := range cells {
		point[i], _ = strconv.ParseFloat(cell, 64)
		switch {
		case !isNumber(cell) && strings.ContainsAny(cell, ";\t|"):
			return nil, fmt.Errorf("column %d is %.40q, which is not a number: does the file need --separator?", i+1, cell)
		case !isNumber(cell):
			return nil, fmt.Errorf("column %d is %.40q, which is not a number such as -1234.5", i+1, cell)
		case math.IsNaN(point[i]) || math.Abs(point[i]) > largest:
			return nil, fmt.Errorf("column %d is %.40q, which is not between %g and %g", i+1, cell, -largest, largest)
		}
	}
	return point, nil
}
