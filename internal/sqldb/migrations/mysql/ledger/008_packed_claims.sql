-- +goose Up

-- A node of the release before fails on these at once. Their rows are copied before the next migration.
SET @hb_step = IF(
    EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'hb_old_claims'),
    'DO 0',
    'RENAME TABLE hb_claims TO hb_old_claims, hb_wallets TO hb_old_wallets');
PREPARE hb_step FROM @hb_step;
EXECUTE hb_step;
DEALLOCATE PREPARE hb_step;

-- The slots below slot_mark that have no claim, packed.
SET @hb_step = IF(
    EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'hb_progress' AND column_name = 'gaps'),
    'DO 0',
    'ALTER TABLE hb_progress ADD COLUMN gaps LONGBLOB');
PREPARE hb_step FROM @hb_step;
EXECUTE hb_step;
DEALLOCATE PREPARE hb_step;

-- A small packet's shares, as in hb_shares.
SET @hb_step = IF(
    EXISTS (SELECT 1 FROM information_schema.columns WHERE table_schema = DATABASE() AND table_name = 'hb_packets' AND column_name = 'shares'),
    'DO 0',
    'ALTER TABLE hb_packets ADD COLUMN shares LONGBLOB');
PREPARE hb_step FROM @hb_step;
EXECUTE hb_step;
DEALLOCATE PREPARE hb_step;

-- Claims on consecutive slots, from first_slot up to but not including end_slot. A row never changes.
-- claims is JSON, so that a view can unpack it: for each, the user, the ticket, the amount and the time after claimed_at.
CREATE TABLE IF NOT EXISTS hb_claim_runs (
    packet_no  BIGINT NOT NULL,
    end_slot   INT NOT NULL,
    first_slot INT NOT NULL,
    claimed_at BIGINT NOT NULL,
    claims     MEDIUMBLOB NOT NULL,
    PRIMARY KEY (packet_no, end_slot)
) ENGINE = InnoDB;

-- New claims on their way to the wallets, packed. seq has no gaps, and rows commit in its order.
-- token tells a row from one that had its seq before a crash or a rollback.
CREATE TABLE IF NOT EXISTS hb_credits (
    seq   BIGINT PRIMARY KEY,
    token BIGINT NOT NULL,
    wins  LONGBLOB NOT NULL
) ENGINE = InnoDB;

-- One row: the last seq. Its lock orders the credits.
CREATE TABLE IF NOT EXISTS hb_credit_head (
    id  INT PRIMARY KEY,
    seq BIGINT NOT NULL
) ENGINE = InnoDB;
INSERT INTO hb_credit_head (id, seq) VALUES (1, 0) ON DUPLICATE KEY UPDATE id = id;

-- Users are hashed into buckets. A bucket's wallets have every credit up to the seq in written.
CREATE TABLE IF NOT EXISTS hb_buckets (
    bucket  INT PRIMARY KEY,
    written BIGINT NOT NULL
) ENGINE = InnoDB;
INSERT INTO hb_buckets (bucket, written)
    WITH RECURSIVE digits (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM digits WHERE n < 31)
    SELECT high.n * 32 + low.n, 0 FROM digits high CROSS JOIN digits low WHERE 1 = 1 ON DUPLICATE KEY UPDATE written = written;

-- The balance is carry × 2^62 + balance, plus the credits that are not written yet. It is below 0 here if those were spent.
-- recent is the wallet's latest claims, packed. has_older is 1 once some have moved to hb_history.
CREATE TABLE IF NOT EXISTS hb_wallets (
    bucket    INT NOT NULL,
    user_id   VARBINARY(128) NOT NULL,
    currency  VARBINARY(16) NOT NULL,
    balance   BIGINT NOT NULL,
    carry     BIGINT NOT NULL,
    has_older INT NOT NULL DEFAULT 0,
    recent    LONGBLOB NOT NULL,
    PRIMARY KEY (bucket, user_id, currency)
) ENGINE = InnoDB;

-- The claims that have outgrown their wallet's row.
CREATE TABLE IF NOT EXISTS hb_history (
    user_id    VARBINARY(128) NOT NULL,
    currency   VARBINARY(16) NOT NULL,
    claimed_at BIGINT NOT NULL,
    packet_no  BIGINT NOT NULL,
    slot       INT NOT NULL,
    ticket     INT NOT NULL,
    amount     BIGINT NOT NULL,
    to_wallet  INT NOT NULL,
    PRIMARY KEY (user_id, currency, claimed_at, packet_no, slot),
    INDEX hb_history_by_packet (user_id, packet_no)
) ENGINE = InnoDB;

-- How far each step of the copying has come.
CREATE TABLE IF NOT EXISTS hb_ledger_copy (
    step     VARBINARY(64) PRIMARY KEY,
    bookmark BLOB NOT NULL
) ENGINE = InnoDB;
