-- +goose Up

-- One row: whose file this is, its count of commits, and the highest that it has seen of the other file.
CREATE TABLE hb_pair (
    ledger_id     INTEGER NOT NULL,
    own_commits   INTEGER NOT NULL,
    other_commits INTEGER NOT NULL
) STRICT;
INSERT INTO hb_pair (ledger_id, own_commits, other_commits) VALUES (0, 0, 0);
