package trans

import "github.com/goeden/goeden/internal/shape"

// Sizer returns a function that estimates the memory that a T refers to outside
// itself, for code that keeps to a budget. It returns nil if a T refers to
// nothing. The function is for one goroutine.
func Sizer[T any]() func(*T) int { return shape.Referenced[T]() }
