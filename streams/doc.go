// Package streams provides the lazy, typed streams that join processes. It
// needs no runtime, and works as well inside one goroutine.
//
// # Streams
//
// A [Stream] is a sequence that may be infinite, and that ends in success or in
// an error. Sources such as [Range] and [New] make one, operators such as [Map]
// and [Take] turn one into another, and readers such as [Fold], [Collect] and
// [ForEach] run it. Nothing is computed until a reader asks, and it is
// computed under the reader's context.
//
// # Used once
//
// Passing a stream to an operator, a reader or another process uses it up. A
// second use gives a stream that fails. [Tee] shares a stream.
//
// An element belongs to its reader once it is yielded, so a producer must not
// change it afterwards. When an operator drops an element, it closes the
// streams, futures and reply names inside it.
//
// # Stopping
//
// A reader that returns, breaks out of its loop or is cancelled ends the
// producer, and everything upstream of it. [Stream.Close] does the same for a
// stream that will not be read. A stream that was cut short ends in an error,
// and never looks finished.
//
// Every reader returns the stream's error, and the zero Stream fails. To free
// something when a stream ends or is closed, use [Finally].
//
// # Bounds
//
// [Unshuffle], [Route], [Distribute] and [Tee] feed several outputs from one
// input. Each output holds up to 4,096 elements or 1 MiB, and a full one holds
// up the rest. So read the outputs concurrently, or send them to processes. To
// read them one after another, lift the bound with [Buffer]. If an output that
// nobody has begun to read starves another for 10 seconds, all of them fail
// with an error that says so.
package streams
