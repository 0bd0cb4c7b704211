-- +goose Up

-- A node of the release before fails on these at once. Their rows are copied before the next migration.
ALTER TABLE hb_claims RENAME TO hb_old_claims;
ALTER TABLE hb_wallets RENAME TO hb_old_wallets;

-- The slots below slot_mark that have no claim, packed.
ALTER TABLE hb_progress ADD COLUMN gaps BYTEA;

-- A small packet's shares, as in hb_shares.
ALTER TABLE hb_packets ADD COLUMN shares BYTEA;

-- Claims on consecutive slots, from first_slot up to but not including end_slot. A row never changes.
-- claims is JSON, so that a view can unpack it: for each, the user, the ticket, the amount and the time after claimed_at.
CREATE TABLE hb_claim_runs (
    packet_no  BIGINT NOT NULL,
    end_slot   INTEGER NOT NULL,
    first_slot INTEGER NOT NULL,
    claimed_at BIGINT NOT NULL,
    claims     TEXT NOT NULL,
    PRIMARY KEY (packet_no, end_slot)
);

-- New claims on their way to the wallets, packed. seq has no gaps, and rows commit in its order.
-- token tells a row from one that had its seq before a crash or a rollback.
CREATE TABLE hb_credits (
    seq   BIGINT PRIMARY KEY,
    token BIGINT NOT NULL,
    wins  BYTEA NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 1000, vacuum_truncate = off);

-- One row: the last seq. Its lock orders the credits.
CREATE TABLE hb_credit_head (
    id  INTEGER PRIMARY KEY,
    seq BIGINT NOT NULL
);
INSERT INTO hb_credit_head (id, seq) VALUES (1, 0);

-- Users are hashed into buckets. A bucket's wallets have every credit up to the seq in written.
CREATE TABLE hb_buckets (
    bucket  INTEGER PRIMARY KEY,
    written BIGINT NOT NULL
);
INSERT INTO hb_buckets (bucket, written)
    WITH RECURSIVE digits (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM digits WHERE n < 31)
    SELECT high.n * 32 + low.n, 0 FROM digits high CROSS JOIN digits low;

-- The balance is carry × 2^62 + balance, plus the credits that are not written yet. It is below 0 here if those were spent.
-- recent is the wallet's latest claims, packed. has_older is 1 once some have moved to hb_history.
CREATE TABLE hb_wallets (
    bucket    INTEGER NOT NULL,
    user_id   TEXT COLLATE "C" NOT NULL,
    currency  TEXT COLLATE "C" NOT NULL,
    balance   BIGINT NOT NULL,
    carry     BIGINT NOT NULL,
    has_older INTEGER NOT NULL DEFAULT 0,
    recent    BYTEA NOT NULL,
    PRIMARY KEY (bucket, user_id, currency)
);

-- The claims that have outgrown their wallet's row.
CREATE TABLE hb_history (
    user_id    TEXT COLLATE "C" NOT NULL,
    currency   TEXT COLLATE "C" NOT NULL,
    claimed_at BIGINT NOT NULL,
    packet_no  BIGINT NOT NULL,
    slot       INTEGER NOT NULL,
    ticket     INTEGER NOT NULL,
    amount     BIGINT NOT NULL,
    to_wallet  INTEGER NOT NULL,
    PRIMARY KEY (user_id, currency, claimed_at, packet_no, slot)
);
CREATE INDEX hb_history_by_packet ON hb_history (user_id, packet_no);

-- How far each step of the copying has come.
CREATE TABLE hb_ledger_copy (
    step     TEXT PRIMARY KEY,
    bookmark TEXT NOT NULL
);
