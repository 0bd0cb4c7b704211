-- +goose Up

-- Who can sign in to the console.
CREATE TABLE hb_operators (
    name          TEXT COLLATE "C" PRIMARY KEY,
    password_hash BYTEA NOT NULL
);

-- Signed-in browsers and, where operator is empty, set-up links.
CREATE TABLE hb_logins (
    token_digest BYTEA PRIMARY KEY,
    operator     TEXT COLLATE "C" NOT NULL,
    expires_at   BIGINT NOT NULL
);
