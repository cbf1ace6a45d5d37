// Package files reads files as streams, and writes streams as folders of files. It needs no
// runtime.
//
// # Splits
//
// [Lines], [CSV], [CSVOf] and [JSONLines] return a stream of splits. A [Split] says where about 2
// MiB of whole records lie, so it is cheap to send, and each worker reads its own. The cuts depend
// on the files and the options alone, and every record is in one split.
//
// [Where] keeps some of the records, and [WhereFolder] some of the files. Package parquet,
// below this one, gives the same splits for Parquet files. [Of] makes a split from records in
// memory, for a job's test.
//
// # Paths
//
//   - A file is read whatever its name.
//   - A folder stands for every regular file below it, in order of name. Links are followed, and a
//     file is read once however many lead to it.
//   - A pattern may have *, ?, [a-z], {a,b} and **. No match is an error. Its braces may stand for
//     100,000 patterns.
//   - "-" is standard input. It is read to its end, as is a named pipe or a device.
//   - A URL such as s3://bucket/prefix needs an import of package s3 or stores, below this one.
//
// Folders and patterns skip hidden names, and bookkeeping such as _SUCCESS, _temporary and
// __MACOSX. They also skip what editors and browsers leave: a.csv~, #a.csv#, a.csv.crdownload,
// a.csv.part and a.csv:Zone.Identifier. Other names are data, even _a.csv and a.csv.bak. An empty
// folder has no records, but one with only hidden or leftover files is an error.
//
// All paths are listed before any is read. A file that is named twice is read twice.
//
// A file in a folder such as day=2025-03-04 gives that value to a struct's field Day, if it lacks
// the column or key itself. Only the folders in the path as it was given count, and those below
// them. A [Record] has no such column.
//
// # Text
//
// Lines end in LF or CRLF, and the last needs no end. Text is UTF-8, or UTF-16 if a byte-order mark
// says so. A mark at the start of any line is dropped. Bytes that are not valid UTF-8 pass through,
// except in JSON, where they are an error.
//
// Gzip, zstd and bzip2 are recognised by their content. Any other file whose first 512 bytes are
// not text is refused. Eight or more zero bytes before the text, which logrotate's copytruncate
// leaves, are skipped.
//
// # Who reads what
//
// Workers open a file by the absolute path that it has for the caller. Small files are grouped, and
// large ones are cut between records. These are the exceptions:
//
//   - The caller reads standard input, pipes and all files under [Inline], as fast as the workers
//     take the text. A slow pipe yields a split only once it has filled one, or ended. The progress
//     counter "input bytes" leaves these out.
//   - The caller also shares out a compressed file of 8 MiB to 1 GiB that is more than half of the
//     input, unless it is in an object store. A dataset stores that text before it starts. To
//     prevent that, give a [SplitSize] of at least a quarter of the file's size.
//   - One worker reads all of any other compressed file, a UTF-16 file, a file that begins with
//     zero bytes, or CSV with CR line ends.
//
// In CSV, the first quote after a cut nearly always proves that the cut is not inside a cell. If
// there is none within 64 KiB, the caller searches the rest of the file for quotes. [Unquoted]
// spares it that.
//
// In an object store, or with more than 4 GiB of input, that search would hold up the job. There
// the caller cuts before 64 KiB of lines that are as wide as the table. If the lines are not, or
// the file's first 64 KiB have a line end in a cell, it scans the rest of the file. Should such a
// cut be inside a cell, the split before it fails, and the file must be read with [Inline]. No
// worker could know without reading up to [MaxRecord] beyond each cut.
//
// # Errors
//
// An input that is missing, unreadable, truncated or malformed is an error that names the file, the
// line and the host. With [Entries], a job gets each record's place, and can go on after a bad one.
// Plain text has no end mark, so a file that was cut short is noticed only if its last record is
// malformed.
//
// # Files that change
//
// A file is read as it was when it was listed. It may grow meanwhile, and any other change is an
// error. The check compares the size, the inode, the time of modification, and the first and last 4
// KiB. So it misses an edit in place between those two ends, if the file also grew. Another host
// may have its own copy, if that was made before the listing.
//
// A last line with no line end is left out if its writer has added to it by the time it is read.
// Otherwise it is a record, unless [SkipUnfinished] is given.
//
// # Output
//
// [WriteLines], [WriteCSV], [WriteCSVOf] and [WriteJSONLines] each write one partition of a
// [Folder], on whichever PE has its data, and [Write] does so in any format. They yield receipts,
// from which [Folder.Commit] makes the folder appear, complete or not at all.
//
// What a writer accepts reads back equal through the matching reader. Times are equal if they are
// the same instant, and nil is equal to empty. A type with a pair of marshaling methods is what
// that pair makes of it. A record longer than 64 MiB is refused, unless the writer takes
// [MaxRecord].
package files
