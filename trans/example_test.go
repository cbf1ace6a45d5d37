package trans_test

import (
	"errors"
	"fmt"
	"io"
	"math"
	"time"

	"github.com/goeden/goeden/trans"
)

func ExampleClone() {
	type histogram struct {
		name   string
		counts map[string]int
	}
	sent := histogram{"colours", map[string]int{"red": 1}}
	arrived, err := trans.Clone(sent)
	sent.counts["red"]++
	fmt.Println(arrived, err)
	// Output: {colours map[red:1]} <nil>
}

func ExampleClone_errors() {
	errQuota := errors.New("over quota")
	arrived, _ := trans.Clone(fmt.Errorf("upload: %w, after %w", errQuota, io.EOF))
	fmt.Println(arrived)
	fmt.Println(errors.Is(arrived, errQuota), errors.Is(arrived, io.EOF))
	// Output:
	// upload: over quota, after EOF
	// true true
}

func ExampleCheck() {
	type Step struct{ Run func() }
	type Job struct{ Steps []Step }
	fmt.Println(trans.Check[Job]())
	// Output: type trans_test.Job cannot travel: trans_test.Job.Steps[].Run has type func(), and code cannot be sent; send a process, or data that selects the function
}

type Shape interface{ Area() float64 }

type Square struct{ Side float64 }

func (s Square) Area() float64 { return s.Side * s.Side }

func ExampleRegister() {
	trans.Register[Square]() // in a program, do this in an init function

	shapes, err := trans.Clone([]Shape{Square{3}})
	fmt.Println(shapes[0].Area(), err)
	// Output: 9 <nil>
}

func ExampleMarshal() {
	type count struct {
		Word string
		N    int
	}
	data, _ := trans.Marshal(count{"go", 7})
	fmt.Printf("% x\n", data)
	fmt.Println(trans.Unmarshal[count](data))
	// Output:
	// 92 a2 67 6f 07
	// {go 7} <nil>
}

func ExampleKeys() {
	times, _ := trans.NewKeys[time.Time]()
	noon := time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)
	a, _ := times.Normalize(noon)
	b, _ := times.Normalize(noon.In(time.FixedZone("CET", 3600)))
	fmt.Println(times.Hash(a) == times.Hash(b), map[time.Time]string{a: "one group"}[b])

	floats, _ := trans.NewKeys[float64]()
	_, err := floats.Normalize(math.NaN())
	fmt.Println(err)
	// Output:
	// true one group
	// cannot group by float64: it is NaN, which equals no key, not even itself; filter it out, or key by math.Float64bits
}
