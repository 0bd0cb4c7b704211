CREATE TABLE IF NOT EXISTS wallets (user_id TEXT PRIMARY KEY, balance INTEGER NOT NULL CHECK (balance >= 0));
CREATE TABLE IF NOT EXISTS members (group_id TEXT, user_id TEXT, PRIMARY KEY (group_id, user_id));

-- Money that has left a wallet. A pending row is a packet that Hongbao may or may not have.
CREATE TABLE IF NOT EXISTS sends (
    key        TEXT PRIMARY KEY, -- the Idempotency-Key
    sender_id  TEXT NOT NULL,
    message_id TEXT NOT NULL,    -- chosen by the sender's device, so that a second tap takes nothing
    group_id   TEXT NOT NULL,
    amount     INTEGER NOT NULL,
    count      INTEGER NOT NULL,
    message    TEXT NOT NULL,
    state      TEXT NOT NULL DEFAULT 'pending', -- or sent, or refused
    packet_id  TEXT NOT NULL DEFAULT '',
    UNIQUE (sender_id, message_id)
);

-- Money that has entered a wallet. The primary key is what pays each event once.
CREATE TABLE IF NOT EXISTS payouts (event_id TEXT PRIMARY KEY, user_id TEXT NOT NULL, amount INTEGER NOT NULL, metadata TEXT NOT NULL);

-- Every event as it came, for `hongbao recover` if Hongbao's database ever goes back in time.
CREATE TABLE IF NOT EXISTS events (event_id TEXT PRIMARY KEY, body TEXT NOT NULL);

INSERT OR IGNORE INTO wallets VALUES ('alice', 10000), ('bob', 10000), ('carol', 10000);
INSERT OR IGNORE INTO members VALUES ('family', 'alice'), ('family', 'bob'), ('family', 'carol');
