package ledger

import (
	"context"
	"database/sql"
	"encoding/binary"
	"fmt"
	"slices"
	"strconv"

	"hongbao/internal/packet"
	"hongbao/internal/sqldb"
)

// ChunkShares is how many shares are stored, read and cached together.
const ChunkShares = 4096

// Chunk names one run of a packet's shares.
type Chunk struct {
	No    packet.No
	Index int
}

// ChunkOf names the chunk that holds a slot.
func ChunkOf(no packet.No, slot int) Chunk { return Chunk{no, slot / ChunkShares} }

// PackShares prepares shares for storage, one element for each chunk.
func PackShares(shares []int64) (chunks [][]byte) {
	for run := range slices.Chunk(shares, ChunkShares) {
		packed := make([]byte, 0, 2*len(run))
		for _, share := range run {
			packed = binary.AppendUvarint(packed, uint64(share))
		}
		chunks = append(chunks, packed)
	}
	return chunks
}

// Shares reads chunks. Those that do not exist are left out.
func (l *Ledger) Shares(ctx context.Context, chunks []Chunk) (map[Chunk][]int64, error) {
	return readShares(l.db.Read(ctx), chunks)
}

func readShares(s sqldb.Session, chunks []Chunk) (map[Chunk][]int64, error) {
	byIndex := map[int][]packet.No{} // nearly always only chunk 0, of many packets
	for _, chunk := range chunks {
		byIndex[chunk.Index] = append(byIndex[chunk.Index], chunk.No)
	}
	found := make(map[Chunk][]int64, len(chunks))
	for index, nos := range byIndex {
		err := eachChunk(s, "packet_no IN "+sqldb.Numbers(nos), " AND chunk = "+strconv.Itoa(index),
			func(chunk Chunk, shares []int64) { found[chunk] = shares })
		if err != nil {
			return nil, err
		}
	}
	return found, nil
}

// eachChunk visits the shares of some packets: the small ones' from their own rows, and the chosen chunks of the others.
func eachChunk(s sqldb.Session, packets, chunks string, visit func(Chunk, []int64)) error {
	query := "SELECT packet_no, 0, shares FROM hb_packets WHERE shares IS NOT NULL AND " + packets +
		" UNION ALL SELECT packet_no, chunk, amounts FROM hb_shares WHERE " + packets + chunks
	return s.Each(query, nil, func(rows *sql.Rows) error {
		var chunk Chunk
		var packed sql.RawBytes
		if err := rows.Scan(&chunk.No, &chunk.Index, &packed); err != nil {
			return err
		}
		shares := make([]int64, 0, min(len(packed), ChunkShares))
		for len(packed) > 0 {
			share, size := binary.Uvarint(packed)
			if size <= 0 {
				return fmt.Errorf("shares of packet number %d: %w", chunk.No, packet.ErrDamaged)
			}
			shares, packed = append(shares, int64(share)), packed[size:]
		}
		visit(chunk, shares)
		return nil
	})
}

// ownShares is what a small packet keeps in its own row, and otherwise NULL.
func (m *Move) ownShares() any {
	if !m.Packet.IsSmall() || len(m.Shares) == 0 {
		return nil
	}
	return m.Shares[0]
}

func insertShares(tx sqldb.Session, sends []*Move) error {
	type row struct {
		Chunk
		packed []byte
	}
	var rows []row
	for _, send := range sends {
		if send.Packet.IsSmall() {
			continue
		}
		for i, packed := range send.Shares {
			rows = append(rows, row{Chunk{send.No, i}, packed})
		}
	}
	return sqldb.Insert(tx, "hb_shares (packet_no, chunk, amounts)", "", rows, func(args []any, r *row) []any {
		return append(args, int64(r.No), r.Index, r.packed)
	})
}
