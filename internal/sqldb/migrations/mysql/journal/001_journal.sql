-- +goose Up
-- MySQL commits each statement, so a migration must be safe to run again. Text is binary, to compare byte for byte.

-- The fence of each packet's pool. A row is never deleted: without it, a closed pool could be loaded again.
CREATE TABLE IF NOT EXISTS hb_pools (
    packet_no   BIGINT PRIMARY KEY,
    epoch       BIGINT NOT NULL,
    gate        VARBINARY(16) NOT NULL,
    lease_until BIGINT NOT NULL
) ENGINE = InnoDB;

-- Wins that were answered but are not yet in the ledger, packed. Ids are never reused.
CREATE TABLE IF NOT EXISTS hb_journal (
    id        BIGINT PRIMARY KEY AUTO_INCREMENT,
    packet_no BIGINT NOT NULL,
    win_count INT NOT NULL,
    wins      LONGBLOB NOT NULL,
    INDEX hb_journal_by_packet (packet_no, id, win_count)
) ENGINE = InnoDB;

-- The journal rows of frozen packets.
CREATE TABLE IF NOT EXISTS hb_quarantine (
    id        BIGINT PRIMARY KEY,
    packet_no BIGINT NOT NULL,
    win_count INT NOT NULL,
    wins      LONGBLOB NOT NULL,
    INDEX hb_quarantine_by_packet (packet_no)
) ENGINE = InnoDB;
