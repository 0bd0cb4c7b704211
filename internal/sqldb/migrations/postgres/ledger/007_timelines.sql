-- +goose Up

-- One row: what the stored data depends on. The first node to start fills it in.
-- home names the server and the database, and keyspace this copy's keys in Redis.
CREATE TABLE hb_identity (
    id              INT PRIMARY KEY,
    ledger_id       BIGINT NOT NULL,
    timeline        BIGINT NOT NULL,
    keyspace        BIGINT NOT NULL,
    former_keyspace BIGINT NOT NULL,
    home            TEXT NOT NULL,
    zone            TEXT NOT NULL,
    currencies      TEXT NOT NULL
);
INSERT INTO hb_identity (id, ledger_id, timeline, keyspace, former_keyspace, home, zone, currencies)
    VALUES (1, 0, 0, 0, 0, '', '', '{}');

-- The timelines that a hold has ended. What they lost is the operator's to recover.
CREATE TABLE hb_ended_timelines (
    timeline BIGINT PRIMARY KEY
);

-- How many transactions each lane has committed. A row is never deleted: a node may still look for it.
CREATE TABLE hb_marks (
    lane    BIGINT PRIMARY KEY,
    commits BIGINT NOT NULL
);

-- How far the nodes had answered each packet's slots when the database went back in time.
CREATE TABLE hb_answered (
    packet_no BIGINT PRIMARY KEY,
    slot_mark INT NOT NULL
);

-- For a packet in doubt: the state that it takes when the doubt ends.
ALTER TABLE hb_progress ADD COLUMN doubt TEXT NOT NULL DEFAULT '';
