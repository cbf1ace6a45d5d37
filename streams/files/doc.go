// Package files reads files as streams, and writes streams as folders of files.
// It needs no runtime.
//
// # Splits
//
// [Lines], [CSV], [CSVOf] and [JSONLines] return a stream of splits. A [Split]
// says where about 2 MiB of whole records lie, so it is cheap to send, and each
// worker reads its own. Large files are cut and small ones grouped. The cuts
// depend on the files and the options alone, and every record is in one split.
//
// A path is a file, a folder with all that is below it, a pattern such as
// "logs/**/*.gz", or "-" for standard input. What only the caller can read, such
// as a pipe, travels inside the splits. [Inline] asks that for every file.
//
// # Text
//
// Lines end in LF or CRLF, and the last needs no end. Text is UTF-8, or UTF-16
// if a byte-order mark says so. Bytes that are not valid UTF-8 pass through,
// except in JSON, where they are an error. Gzip and zstd are recognised by their
// content.
//
// An input that is missing, unreadable, truncated or malformed, or that changes
// size, is an error that names the file, the line and the host.
//
// # Output
//
// [WriteLines], [WriteCSV] and [WriteJSONLines] each write one partition of a
// [Folder], on whichever PE has its data. They yield receipts, from which
// [Folder.Commit] makes the folder appear, complete or not at all.
package files
