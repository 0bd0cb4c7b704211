-- +goose Up

-- A node of the release before can then append no win. The rows are copied before the next migration.
ALTER TABLE hb_journal RENAME TO hb_old_journal;

-- Wins that were answered but are not yet in the ledger. A row is one batch, over many packets, packed.
CREATE TABLE hb_journal (
    id   INTEGER PRIMARY KEY,
    wins BLOB NOT NULL
) STRICT;

-- How far each step of the copying has come.
CREATE TABLE hb_journal_copy (
    step     TEXT PRIMARY KEY,
    bookmark TEXT NOT NULL
) STRICT;
