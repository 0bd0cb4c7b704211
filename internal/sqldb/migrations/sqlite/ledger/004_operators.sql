-- +goose Up

-- Who can sign in to the console.
CREATE TABLE hb_operators (
    name          TEXT PRIMARY KEY,
    password_hash BLOB NOT NULL
) STRICT;

-- Signed-in browsers and, where operator is empty, set-up links.
CREATE TABLE hb_logins (
    token_digest BLOB PRIMARY KEY,
    operator     TEXT NOT NULL,
    expires_at   INTEGER NOT NULL
) STRICT;
