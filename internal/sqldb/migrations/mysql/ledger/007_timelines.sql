-- +goose Up

-- One row: what the stored data depends on. The first node to start fills it in.
-- home names the server and the database, and keyspace this copy's keys in Redis.
CREATE TABLE IF NOT EXISTS hb_identity (
    id              INT PRIMARY KEY,
    ledger_id       BIGINT NOT NULL,
    timeline        BIGINT NOT NULL,
    keyspace        BIGINT NOT NULL,
    former_keyspace BIGINT NOT NULL,
    home            BLOB NOT NULL,
    zone            BLOB NOT NULL,
    currencies      BLOB NOT NULL
) ENGINE = InnoDB;
INSERT INTO hb_identity (id, ledger_id, timeline, keyspace, former_keyspace, home, zone, currencies)
    VALUES (1, 0, 0, 0, 0, '', '', '{}') ON DUPLICATE KEY UPDATE id = id;

-- The timelines that a hold has ended. What they lost is the operator's to recover.
CREATE TABLE IF NOT EXISTS hb_ended_timelines (
    timeline BIGINT PRIMARY KEY
) ENGINE = InnoDB;

-- How many transactions each lane has committed. A row is never deleted: a node may still look for it.
CREATE TABLE IF NOT EXISTS hb_marks (
    lane    BIGINT PRIMARY KEY,
    commits BIGINT NOT NULL
) ENGINE = InnoDB;

-- How far the nodes had answered each packet's slots when the database went back in time.
CREATE TABLE IF NOT EXISTS hb_answered (
    packet_no BIGINT PRIMARY KEY,
    slot_mark INT NOT NULL
) ENGINE = InnoDB;

-- For a packet in doubt: the state that it takes when the doubt ends.
SET @hb_step = IF(
    EXISTS (SELECT 1 FROM information_schema.columns
        WHERE table_schema = DATABASE() AND table_name = 'hb_progress' AND column_name = 'doubt'),
    'DO 0',
    'ALTER TABLE hb_progress ADD COLUMN doubt VARBINARY(16) NOT NULL DEFAULT ''''');
PREPARE hb_step FROM @hb_step;
EXECUTE hb_step;
DEALLOCATE PREPARE hb_step;
