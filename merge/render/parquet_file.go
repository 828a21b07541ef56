package render

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"

	"github.com/rowfold/rowfold/internal/typed"
)

const parquetMagic = "PAR1"

// A parquetColumn holds one column of the row group that is being filled.
type parquetColumn struct {
	parquetType
	name    string
	present []byte // a bit for each row
	missing int64
	values  buffer
}

// A parquetFile writes row groups, with one page for each column, and then the footer.
//
// It uses parquet-go's metadata and Thrift packages and not its writer, whose
// initialisers would slow the start of every run and every worker.
type parquetFile struct {
	w       io.Writer
	written int64
	columns []parquetColumn
	rows    int // in the row group that is being filled
	footer  format.FileMetaData

	compressor       *zstd.Encoder
	page, compressed []byte
}

func newParquetFile(w io.Writer, columns []parquetColumn) *parquetFile {
	f := &parquetFile{w: w, columns: columns}
	f.footer = format.FileMetaData{Version: 1, CreatedBy: "rowfold", RowGroups: []format.RowGroup{}}
	f.footer.Schema = append(f.footer.Schema, format.SchemaElement{Name: "result", NumChildren: thrift.New(int32(len(columns)))})
	for _, c := range columns {
		c.schema.Name, c.schema.RepetitionType = c.name, thrift.New(format.Optional)
		f.footer.Schema = append(f.footer.Schema, c.schema)
	}
	// Only a wrong option could fail.
	f.compressor, _ = zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(1<<20))
	return f
}

// addPage goes row by row, so that the row groups are the same however the rows arrive.
func (f *parquetFile) addPage(page *typed.Page) error {
	for row := range page.Rows {
		size := 0
		for i := range f.columns {
			to, from := &f.columns[i], &page.Columns[i]
			if f.rows%8 == 0 {
				to.present = append(to.present, 0)
			}
			if from.IsMissing(row) {
				to.missing++
			} else {
				to.present[f.rows/8] |= 1 << (f.rows % 8)
				if !to.add(&to.values, page, row, i) {
					return fmt.Errorf("%.60s in column %q does not fit Parquet's %s: -o csv keeps every digit", from.Format(nil, row, page.Zone), to.name, to.kind)
				}
			}
			size += len(to.present) + len(to.values.out)
		}
		if f.rows++; f.rows == rowGroupRows || size >= rowGroupBytes {
			if err := f.writeRowGroup(); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f *parquetFile) writeRowGroup() error {
	if f.written == 0 {
		if err := f.write([]byte(parquetMagic)); err != nil {
			return err
		}
	}
	if f.rows == 0 {
		return nil
	}
	group := format.RowGroup{NumRows: int64(f.rows), FileOffset: f.written, Ordinal: int16(len(f.footer.RowGroups))}
	for i := range f.columns {
		chunk, err := f.writeColumn(&f.columns[i])
		if err != nil {
			return err
		}
		group.Columns = append(group.Columns, format.ColumnChunk{MetaData: chunk})
		group.TotalByteSize += chunk.TotalUncompressedSize
		group.TotalCompressedSize += chunk.TotalCompressedSize
	}
	f.footer.RowGroups, f.footer.NumRows = append(f.footer.RowGroups, group), f.footer.NumRows+group.NumRows
	f.rows = 0
	return nil
}

// writeColumn writes the column's page, and empties the column.
func (f *parquetFile) writeColumn(c *parquetColumn) (format.ColumnMetaData, error) {
	// The definition levels are their length, and then one run of packed bits.
	run := binary.AppendUvarint(nil, uint64(len(c.present))<<1|1)
	f.page = binary.LittleEndian.AppendUint32(f.page[:0], uint32(len(run)+len(c.present)))
	f.page = append(append(append(f.page, run...), c.present...), c.values.out...)
	f.compressed = f.compressor.EncodeAll(f.page, f.compressed[:0])

	statistics := format.Statistics{NullCount: c.missing}
	header, err := thrift.Marshal(new(thrift.CompactProtocol), &format.PageHeader{
		Type:                 format.DataPage,
		UncompressedPageSize: int32(len(f.page)),
		CompressedPageSize:   int32(len(f.compressed)),
		CRC:                  int32(crc32.ChecksumIEEE(f.compressed)),
		DataPageHeader: thrift.New(format.DataPageHeader{
			NumValues: int32(f.rows), Encoding: format.Plain, Statistics: statistics,
			DefinitionLevelEncoding: format.RLE, RepetitionLevelEncoding: format.RLE,
		}),
	})
	if err != nil {
		return format.ColumnMetaData{}, err
	}
	chunk := format.ColumnMetaData{
		Type: c.schema.Type.V, PathInSchema: []string{c.name}, Encoding: []format.Encoding{format.Plain, format.RLE}, Codec: format.Zstd,
		NumValues: int64(f.rows), Statistics: statistics, DataPageOffset: f.written,
		TotalUncompressedSize: int64(len(header) + len(f.page)),
		TotalCompressedSize:   int64(len(header) + len(f.compressed)),
	}
	c.present, c.values.out, c.missing = c.present[:0], c.values.out[:0], 0
	return chunk, f.write(header, f.compressed)
}

func (f *parquetFile) close() error {
	if err := f.writeRowGroup(); err != nil {
		return err
	}
	footer, err := thrift.Marshal(new(thrift.CompactProtocol), &f.footer)
	if err != nil {
		return err
	}
	return f.write(footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(parquetMagic))
}

func (f *parquetFile) write(parts ...[]byte) error {
	for _, part := range parts {
		if _, err := f.w.Write(part); err != nil {
			return err
		}
		f.written += int64(len(part))
	}
	return nil
}
