-- +goose Up
-- Amounts are in minor units and times in Unix microseconds. A packet_no or entry_no is such a time × 1024.

-- The balance is carry × 2^62 + balance. Only wins and refunds can make carry more than 0.
CREATE TABLE hb_wallets (
    user_id  TEXT NOT NULL,
    currency TEXT NOT NULL,
    balance  INTEGER NOT NULL CHECK (balance >= 0),
    carry    INTEGER NOT NULL CHECK (carry >= 0),
    PRIMARY KEY (user_id, currency)
) STRICT, WITHOUT ROWID;

-- A wallet's side of deposits, withdrawals, sends and refunds. A claim is its own entry.
CREATE TABLE hb_entries (
    user_id   TEXT NOT NULL,
    currency  TEXT NOT NULL,
    entry_no  INTEGER NOT NULL,
    type      TEXT NOT NULL,
    amount    INTEGER NOT NULL,
    packet_no INTEGER NOT NULL,
    reference TEXT NOT NULL,
    PRIMARY KEY (user_id, currency, entry_no)
) STRICT, WITHOUT ROWID;
CREATE INDEX hb_entries_by_packet ON hb_entries (packet_no);

-- What was sent. A row never changes.
CREATE TABLE hb_packets (
    packet_no   INTEGER PRIMARY KEY,
    id          TEXT NOT NULL,
    kind        TEXT NOT NULL,
    sender_id   TEXT NOT NULL,
    currency    TEXT NOT NULL,
    funding     TEXT NOT NULL,
    amount      INTEGER NOT NULL CHECK (amount > 0),
    share_count INTEGER NOT NULL,
    split       TEXT NOT NULL,
    min_amount  INTEGER NOT NULL,
    max_amount  INTEGER NOT NULL,
    opens_at    INTEGER NOT NULL,
    expires_at  INTEGER NOT NULL,
    server_only INTEGER NOT NULL,
    secret      BLOB NOT NULL,
    passphrase  BLOB,
    campaign    TEXT NOT NULL,
    -- These four are 0 unless the packet is a rain.
    duration    INTEGER NOT NULL,
    drops       INTEGER NOT NULL,
    win_chance  REAL NOT NULL,
    max_wins    INTEGER NOT NULL,
    message     TEXT NOT NULL,
    metadata    TEXT NOT NULL,
    recipients  TEXT NOT NULL
) STRICT;
CREATE INDEX hb_packets_by_sender ON hb_packets (sender_id, packet_no);
CREATE INDEX hb_packets_by_campaign ON hb_packets (campaign, packet_no) WHERE campaign <> '';
CREATE INDEX hb_packets_by_kind ON hb_packets (kind, packet_no);

-- What has been settled of each packet. due_at is when to close it, and 0 once that is done.
CREATE TABLE hb_progress (
    packet_no       INTEGER PRIMARY KEY,
    state           TEXT NOT NULL,
    claimed_count   INTEGER NOT NULL,
    claimed_amount  INTEGER NOT NULL,
    refunded_amount INTEGER NOT NULL,
    slot_mark       INTEGER NOT NULL,
    last_claim_at   INTEGER NOT NULL,
    luckiest_slot   INTEGER NOT NULL,
    luckiest_user   TEXT NOT NULL,
    luckiest_amount INTEGER NOT NULL,
    due_at          INTEGER NOT NULL,
    closed_at       INTEGER NOT NULL
) STRICT;
CREATE INDEX hb_progress_by_due ON hb_progress (due_at) WHERE due_at > 0;
CREATE INDEX hb_progress_by_state ON hb_progress (state, packet_no);

-- Shares as unsigned varints, 4,096 to a chunk.
CREATE TABLE hb_shares (
    packet_no INTEGER NOT NULL,
    chunk     INTEGER NOT NULL,
    amounts   BLOB NOT NULL,
    PRIMARY KEY (packet_no, chunk)
) STRICT;

-- The two keys make settlement idempotent. The first is also a user's history.
CREATE TABLE hb_claims (
    user_id    TEXT NOT NULL,
    packet_no  INTEGER NOT NULL,
    ticket     INTEGER NOT NULL,
    slot       INTEGER NOT NULL,
    amount     INTEGER NOT NULL,
    claimed_at INTEGER NOT NULL,
    PRIMARY KEY (user_id, packet_no, ticket)
) STRICT, WITHOUT ROWID;
CREATE UNIQUE INDEX hb_claims_by_slot ON hb_claims (packet_no, slot);

-- Idempotency keys, with what is needed to give the first answer again.
CREATE TABLE hb_requests (
    key_digest     BLOB PRIMARY KEY,
    request_digest BLOB NOT NULL,
    result_no      INTEGER NOT NULL,
    balance        INTEGER NOT NULL,
    carry          INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

-- Events, packed, written by the transaction that moves their money. end_position is 0 until the row has
-- committed; then it becomes the count of all events up to this row's last.
CREATE TABLE hb_outbox (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    end_position INTEGER NOT NULL,
    created_at   INTEGER NOT NULL,
    event_count  INTEGER NOT NULL,
    events       BLOB NOT NULL
) STRICT;
CREATE INDEX hb_outbox_by_position ON hb_outbox (end_position, id);
CREATE INDEX hb_outbox_by_time ON hb_outbox (created_at);
