-- +goose Up

-- The fence of each packet's pool. A row is never deleted: without it, a closed pool could be loaded again.
CREATE TABLE hb_pools (
    packet_no   INTEGER PRIMARY KEY,
    epoch       INTEGER NOT NULL,
    gate        TEXT NOT NULL,
    lease_until INTEGER NOT NULL
) STRICT;

-- Wins that were answered but are not yet in the ledger, packed. Ids are never reused.
CREATE TABLE hb_journal (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    packet_no INTEGER NOT NULL,
    win_count INTEGER NOT NULL,
    wins      BLOB NOT NULL
) STRICT;
CREATE INDEX hb_journal_by_packet ON hb_journal (packet_no, id, win_count);

-- The journal rows of frozen packets.
CREATE TABLE hb_quarantine (
    id        INTEGER PRIMARY KEY,
    packet_no INTEGER NOT NULL,
    win_count INTEGER NOT NULL,
    wins      BLOB NOT NULL
) STRICT;
CREATE INDEX hb_quarantine_by_packet ON hb_quarantine (packet_no);
