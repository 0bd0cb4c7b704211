-- +goose Up

-- One row: what the stored data depends on. The first node to start fills it in.
-- home names the server and the database, and keyspace this copy's keys in Redis.
CREATE TABLE hb_identity (
    id              INTEGER PRIMARY KEY,
    ledger_id       INTEGER NOT NULL,
    timeline        INTEGER NOT NULL,
    keyspace        INTEGER NOT NULL,
    former_keyspace INTEGER NOT NULL,
    home            TEXT NOT NULL,
    zone            TEXT NOT NULL,
    currencies      TEXT NOT NULL
) STRICT;
INSERT INTO hb_identity (id, ledger_id, timeline, keyspace, former_keyspace, home, zone, currencies)
    VALUES (1, 0, 0, 0, 0, '', '', '{}');

-- The timelines that a hold has ended. What they lost is the operator's to recover.
CREATE TABLE hb_ended_timelines (
    timeline INTEGER PRIMARY KEY
) STRICT;

-- How many transactions each lane has committed. A row is never deleted: a node may still look for it.
CREATE TABLE hb_marks (
    lane    INTEGER PRIMARY KEY,
    commits INTEGER NOT NULL
) STRICT;

-- How far the nodes had answered each packet's slots when the database went back in time.
CREATE TABLE hb_answered (
    packet_no INTEGER PRIMARY KEY,
    slot_mark INTEGER NOT NULL
) STRICT;

-- For a packet in doubt: the state that it takes when the doubt ends.
ALTER TABLE hb_progress ADD COLUMN doubt TEXT NOT NULL DEFAULT '';

-- One row: whose file this is, its count of commits, and the highest that it has seen of the other file.
CREATE TABLE hb_pair (
    ledger_id     INTEGER NOT NULL,
    own_commits   INTEGER NOT NULL,
    other_commits INTEGER NOT NULL
) STRICT;
INSERT INTO hb_pair (ledger_id, own_commits, other_commits) VALUES (0, 0, 0);
