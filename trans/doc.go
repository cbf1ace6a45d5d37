// Package trans decides which values can travel between PEs, and what arrives.
// It is named after Eden's class of transmissible types.
//
// Most programs never call it. Ordinary Go values travel with no tags and no
// generated code, under one rule: a value arrives equal, or it is refused with
// the path of the part at fault. Nothing is dropped, narrowed or retyped.
//
// # What travels
//
// Bools, numbers, strings, and the structs, arrays, slices, maps and pointers
// made of them, unexported fields included. So do times with their zones, big
// numbers, network addresses, and types with a pair of marshaling methods.
//
// Funcs, channels and things like open files do not. [Check] tells from the
// type alone. Cycles, and values above 1 GiB or 50,000 levels deep, are refused
// when they are sent.
//
// Sending copies, and two pointers to one variable arrive as pointers to two.
// [Clone] makes the same copy without sending it. A map is refused if a lookup
// would miss in the copy, as it would with pointers for keys.
//
// Struct tags are ignored, and a NaN keeps its bits. A mutex travels if it is
// unlocked. Timers, the other structs of package sync, unsafe.Pointer,
// atomic.Pointer, unique.Handle, weak.Pointer, strings.Builder and reflect.Value
// are refused, unless the type that holds them has marshaling methods.
//
// A local time that reaches a host in another zone keeps the sender's clock
// reading, in a fixed zone. A named zone must be in the receiver's zone database.
//
// # Marshaling methods
//
// The first of these pairs that a type has is used:
//
//	EncodeMsgpack, DecodeMsgpack
//	MarshalMsgpack, UnmarshalMsgpack
//	MarshalBinary, UnmarshalBinary
//	MarshalText, UnmarshalText
//
// A pair that is only promoted from an embedded field is not used, since it would
// drop the other fields.
//
// # Map keys
//
// A map travels only if each key arrives == to the one that was sent. Bools,
// numbers, strings, the types of net/netip and times from Time.UTC always do. A
// NaN key stays, and no lookup finds it on either side. These keys are refused:
//
//   - a pointer or a handle;
//   - an interface that holds a pointer, or an error of an unregistered type;
//   - a time with a monotonic reading, or in a zone that the program loaded or named;
//   - a local time, if the receiving host is in another zone;
//   - a key that its own marshaling methods change.
//
// # Interfaces and errors
//
// An interface value travels if its dynamic type is known on every PE. The
// predeclared types are. For your own, call [Register] in an init function.
//
// A value of type error always travels. If its type is not registered, a
// stand-in arrives with the same text and the same wrapped errors, and
// [errors.Is] still recognises sentinels. Register the type to use [errors.As],
// or the type's own Is method.
//
// A stand-in matches an error of the same type and text. Unless the type has an
// Is method, these are told apart too:
//
//   - Two package-level variables that are declared as &T{}. If T is registered,
//     the stand-in wraps a copy, for errors.As and for T's Is method.
//   - A package-level errors.New("text") and any other error with that text.
//   - Two errors that are no pointers, and differ in a bool, number or string.
//
// A pointer that is made at run time has no address that another PE would know. That
// includes what fmt.Errorf returns, and errors.New in a build without inlining, as for
// a debugger. So sentinels of that kind need distinct texts.
//
// The standard sentinels, such as io.EOF and context.Canceled, arrive as the identical
// value. An error's text is cut at 16 MiB, and its causes at 1,000 levels or 100,000 errors.
//
// # Keys
//
// A skeleton that groups by key needs equal keys to meet on one PE. [Keys]
// gives each key one normal form, and a hash that all PEs agree on.
//
// # Handles
//
// Streams, futures, reply names and processes are handles. They may lie
// anywhere in a value but inside an interface, and the runtime connects them
// on arrival. They have no form as plain bytes.
//
// # Hashing content
//
// [Hasher] hashes a value as it would arrive. A time counts by its instant and
// zone, and the local zone counts as a fixed one. A type with marshaling methods
// counts by the bytes that they write. But if it holds a map, and its fields could
// travel without those methods, it counts by the fields that it arrives with.
package trans
