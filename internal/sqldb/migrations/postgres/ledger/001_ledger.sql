-- +goose Up
-- Amounts are in minor units and times in Unix microseconds. A packet_no or entry_no is such a time × 1024.

-- The balance is carry × 2^62 + balance. Only wins and refunds can make carry more than 0.
CREATE TABLE hb_wallets (
    user_id  TEXT COLLATE "C" NOT NULL,
    currency TEXT COLLATE "C" NOT NULL,
    balance  BIGINT NOT NULL CHECK (balance >= 0),
    carry    BIGINT NOT NULL CHECK (carry >= 0),
    PRIMARY KEY (user_id, currency)
);

-- A wallet's side of deposits, withdrawals, sends and refunds. A claim is its own entry.
CREATE TABLE hb_entries (
    user_id   TEXT COLLATE "C" NOT NULL,
    currency  TEXT COLLATE "C" NOT NULL,
    entry_no  BIGINT NOT NULL,
    type      TEXT COLLATE "C" NOT NULL,
    amount    BIGINT NOT NULL,
    packet_no BIGINT NOT NULL,
    reference TEXT NOT NULL,
    PRIMARY KEY (user_id, currency, entry_no)
);
CREATE INDEX hb_entries_by_packet ON hb_entries (packet_no);

-- What was sent. A row never changes.
CREATE TABLE hb_packets (
    packet_no   BIGINT PRIMARY KEY,
    id          TEXT NOT NULL,
    kind        TEXT COLLATE "C" NOT NULL,
    sender_id   TEXT COLLATE "C" NOT NULL,
    currency    TEXT COLLATE "C" NOT NULL,
    funding     TEXT COLLATE "C" NOT NULL,
    amount      BIGINT NOT NULL CHECK (amount > 0),
    share_count INTEGER NOT NULL,
    split       TEXT COLLATE "C" NOT NULL,
    min_amount  BIGINT NOT NULL,
    max_amount  BIGINT NOT NULL,
    opens_at    BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL,
    server_only INTEGER NOT NULL,
    secret      BYTEA NOT NULL,
    passphrase  BYTEA,
    campaign    TEXT COLLATE "C" NOT NULL,
    -- These four are 0 unless the packet is a rain.
    duration    INTEGER NOT NULL,
    drops       INTEGER NOT NULL,
    win_chance  DOUBLE PRECISION NOT NULL,
    max_wins    INTEGER NOT NULL,
    message     TEXT NOT NULL,
    metadata    TEXT NOT NULL,
    recipients  TEXT NOT NULL
);
CREATE INDEX hb_packets_by_sender ON hb_packets (sender_id, packet_no);
CREATE INDEX hb_packets_by_campaign ON hb_packets (campaign, packet_no) WHERE campaign <> '';
CREATE INDEX hb_packets_by_kind ON hb_packets (kind, packet_no);

-- What has been settled of each packet. due_at is when to close it, and 0 once that is done.
CREATE TABLE hb_progress (
    packet_no       BIGINT PRIMARY KEY,
    state           TEXT COLLATE "C" NOT NULL,
    claimed_count   INTEGER NOT NULL,
    claimed_amount  BIGINT NOT NULL,
    refunded_amount BIGINT NOT NULL,
    slot_mark       INTEGER NOT NULL,
    last_claim_at   BIGINT NOT NULL,
    luckiest_slot   INTEGER NOT NULL,
    luckiest_user   TEXT COLLATE "C" NOT NULL,
    luckiest_amount BIGINT NOT NULL,
    due_at          BIGINT NOT NULL,
    closed_at       BIGINT NOT NULL
);
CREATE INDEX hb_progress_by_due ON hb_progress (due_at) WHERE due_at > 0;
CREATE INDEX hb_progress_by_state ON hb_progress (state, packet_no);

-- Shares as unsigned varints, 4,096 to a chunk.
CREATE TABLE hb_shares (
    packet_no BIGINT NOT NULL,
    chunk     INTEGER NOT NULL,
    amounts   BYTEA NOT NULL,
    PRIMARY KEY (packet_no, chunk)
);

-- The two keys make settlement idempotent. The first is also a user's history.
CREATE TABLE hb_claims (
    user_id    TEXT COLLATE "C" NOT NULL,
    packet_no  BIGINT NOT NULL,
    ticket     INTEGER NOT NULL,
    slot       INTEGER NOT NULL,
    amount     BIGINT NOT NULL,
    claimed_at BIGINT NOT NULL,
    PRIMARY KEY (user_id, packet_no, ticket)
);
CREATE UNIQUE INDEX hb_claims_by_slot ON hb_claims (packet_no, slot);

-- Idempotency keys, with what is needed to give the first answer again.
CREATE TABLE hb_requests (
    key_digest     BYTEA PRIMARY KEY,
    request_digest BYTEA NOT NULL,
    result_no      BIGINT NOT NULL,
    balance        BIGINT NOT NULL,
    carry          BIGINT NOT NULL
);

-- Events, packed, written by the transaction that moves their money. end_position is 0 until the row has
-- committed; then it becomes the count of all events up to this row's last.
CREATE TABLE hb_outbox (
    id           BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    end_position BIGINT NOT NULL,
    created_at   BIGINT NOT NULL,
    event_count  INTEGER NOT NULL,
    events       BYTEA NOT NULL
);
CREATE INDEX hb_outbox_by_position ON hb_outbox (end_position, id);
CREATE INDEX hb_outbox_by_time ON hb_outbox (created_at);
