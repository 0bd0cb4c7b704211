-- +goose Up

-- The fence of each packet's pool. A row is never deleted: without it, a closed pool could be loaded again.
CREATE TABLE hb_pools (
    packet_no   BIGINT PRIMARY KEY,
    epoch       BIGINT NOT NULL,
    gate        TEXT COLLATE "C" NOT NULL,
    lease_until BIGINT NOT NULL
);

-- Wins that were answered but are not yet in the ledger, packed. Ids are never reused.
CREATE TABLE hb_journal (
    id        BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    packet_no BIGINT NOT NULL,
    win_count INTEGER NOT NULL,
    wins      BYTEA NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = off);
CREATE INDEX hb_journal_by_packet ON hb_journal (packet_no, id, win_count);

-- The journal rows of frozen packets.
CREATE TABLE hb_quarantine (
    id        BIGINT PRIMARY KEY,
    packet_no BIGINT NOT NULL,
    win_count INTEGER NOT NULL,
    wins      BYTEA NOT NULL
);
CREATE INDEX hb_quarantine_by_packet ON hb_quarantine (packet_no);
