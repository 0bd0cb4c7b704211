-- +goose Up
-- MySQL commits each statement, so a migration must be safe to run again. Text is binary, to compare byte for byte.
-- Amounts are in minor units and times in Unix microseconds. A packet_no or entry_no is such a time × 1024.

-- The balance is carry × 2^62 + balance. Only wins and refunds can make carry more than 0.
CREATE TABLE IF NOT EXISTS hb_wallets (
    user_id  VARBINARY(128) NOT NULL,
    currency VARBINARY(16) NOT NULL,
    balance  BIGINT NOT NULL CHECK (balance >= 0),
    carry    BIGINT NOT NULL CHECK (carry >= 0),
    PRIMARY KEY (user_id, currency)
) ENGINE = InnoDB;

-- A wallet's side of deposits, withdrawals, sends and refunds. A claim is its own entry.
CREATE TABLE IF NOT EXISTS hb_entries (
    user_id   VARBINARY(128) NOT NULL,
    currency  VARBINARY(16) NOT NULL,
    entry_no  BIGINT NOT NULL,
    type      VARBINARY(16) NOT NULL,
    amount    BIGINT NOT NULL,
    packet_no BIGINT NOT NULL,
    reference BLOB NOT NULL,
    PRIMARY KEY (user_id, currency, entry_no),
    INDEX hb_entries_by_packet (packet_no)
) ENGINE = InnoDB;

-- What was sent. A row never changes.
CREATE TABLE IF NOT EXISTS hb_packets (
    packet_no   BIGINT PRIMARY KEY,
    id          VARBINARY(32) NOT NULL,
    kind        VARBINARY(16) NOT NULL,
    sender_id   VARBINARY(128) NOT NULL,
    currency    VARBINARY(16) NOT NULL,
    funding     VARBINARY(16) NOT NULL,
    amount      BIGINT NOT NULL CHECK (amount > 0),
    share_count INT NOT NULL,
    split       VARBINARY(16) NOT NULL,
    min_amount  BIGINT NOT NULL,
    max_amount  BIGINT NOT NULL,
    opens_at    BIGINT NOT NULL,
    expires_at  BIGINT NOT NULL,
    server_only INT NOT NULL,
    secret      VARBINARY(32) NOT NULL,
    passphrase  VARBINARY(32),
    campaign    VARBINARY(512) NOT NULL,
    -- These four are 0 unless the packet is a rain.
    duration    INT NOT NULL,
    drops       INT NOT NULL,
    win_chance  DOUBLE NOT NULL,
    max_wins    INT NOT NULL,
    message     BLOB NOT NULL,
    metadata    BLOB NOT NULL,
    recipients  MEDIUMBLOB NOT NULL,
    INDEX hb_packets_by_sender (sender_id, packet_no),
    INDEX hb_packets_by_campaign (campaign, packet_no),
    INDEX hb_packets_by_kind (kind, packet_no)
) ENGINE = InnoDB;

-- What has been settled of each packet. due_at is when to close it, and 0 once that is done.
CREATE TABLE IF NOT EXISTS hb_progress (
    packet_no       BIGINT PRIMARY KEY,
    state           VARBINARY(16) NOT NULL,
    claimed_count   INT NOT NULL,
    claimed_amount  BIGINT NOT NULL,
    refunded_amount BIGINT NOT NULL,
    slot_mark       INT NOT NULL,
    last_claim_at   BIGINT NOT NULL,
    luckiest_slot   INT NOT NULL,
    luckiest_user   VARBINARY(128) NOT NULL,
    luckiest_amount BIGINT NOT NULL,
    due_at          BIGINT NOT NULL,
    closed_at       BIGINT NOT NULL,
    INDEX hb_progress_by_due (due_at),
    INDEX hb_progress_by_state (state, packet_no)
) ENGINE = InnoDB;

-- Shares as unsigned varints, 4,096 to a chunk.
CREATE TABLE IF NOT EXISTS hb_shares (
    packet_no BIGINT NOT NULL,
    chunk     INT NOT NULL,
    amounts   LONGBLOB NOT NULL,
    PRIMARY KEY (packet_no, chunk)
) ENGINE = InnoDB;

-- The two keys make settlement idempotent. The first is also a user's history.
CREATE TABLE IF NOT EXISTS hb_claims (
    user_id    VARBINARY(128) NOT NULL,
    packet_no  BIGINT NOT NULL,
    ticket     INT NOT NULL,
    slot       INT NOT NULL,
    amount     BIGINT NOT NULL,
    claimed_at BIGINT NOT NULL,
    PRIMARY KEY (user_id, packet_no, ticket),
    UNIQUE INDEX hb_claims_by_slot (packet_no, slot)
) ENGINE = InnoDB;

-- Idempotency keys, with what is needed to give the first answer again.
CREATE TABLE IF NOT EXISTS hb_requests (
    key_digest     VARBINARY(32) PRIMARY KEY,
    request_digest VARBINARY(32) NOT NULL,
    result_no      BIGINT NOT NULL,
    balance        BIGINT NOT NULL,
    carry          BIGINT NOT NULL
) ENGINE = InnoDB;

-- Events, packed, written by the transaction that moves their money. end_position is 0 until the row has
-- committed; then it becomes the count of all events up to this row's last.
CREATE TABLE IF NOT EXISTS hb_outbox (
    id           BIGINT PRIMARY KEY AUTO_INCREMENT,
    end_position BIGINT NOT NULL,
    created_at   BIGINT NOT NULL,
    event_count  INT NOT NULL,
    events       LONGBLOB NOT NULL,
    INDEX hb_outbox_by_position (end_position, id),
    INDEX hb_outbox_by_time (created_at)
) ENGINE = InnoDB;
