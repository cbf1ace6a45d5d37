package mapreduce

import (
	"strings"

	"github.com/goeden/goeden/trans"
)

// A keeper measures what a table keeps, and makes it the table's own: a word
// would otherwise keep alive the text that it was cut from.
type keeper[T any] struct {
	size  func(*T) int
	flat  bool
	arena *strings.Builder
}

func newKeeper[T any]() keeper[T] {
	size, flat := trans.Sizer[T]()
	return keeper[T]{size, flat, new(strings.Builder)}
}

func (k *keeper[T]) detach(item *T) error {
	if k.flat {
		return nil
	}
	if s, ok := any(item).(*string); ok {
		if k.arena.Cap()-k.arena.Len() < len(*s) {
			room := max(len(*s), min(2*k.arena.Cap(), blockBytes))
			k.arena.Reset()
			k.arena.Grow(room)
		}
		k.arena.WriteString(*s)
		*s = k.arena.String()[k.arena.Len()-len(*s):]
		return nil
	}
	data, err := trans.Marshal(*item)
	if err == nil {
		*item, err = trans.Unmarshal[T](data)
	}
	return err
}
