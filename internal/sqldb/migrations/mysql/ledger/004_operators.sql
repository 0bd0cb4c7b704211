-- +goose Up

-- Who can sign in to the console.
CREATE TABLE IF NOT EXISTS hb_operators (
    name          VARBINARY(128) PRIMARY KEY,
    password_hash LONGBLOB NOT NULL
) ENGINE = InnoDB;

-- Signed-in browsers and, where operator is empty, set-up links.
CREATE TABLE IF NOT EXISTS hb_logins (
    token_digest VARBINARY(32) PRIMARY KEY,
    operator     VARBINARY(128) NOT NULL,
    expires_at   BIGINT NOT NULL
) ENGINE = InnoDB;
